"""Hand-written PTX as a plan: each thread loads up to four 64-bit words, runs a body, and stores one."""

import numpy as np

from reduction_lab.engine.backends import model
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan
from reduction_lab.engine.core.ptx.kernel import Kernel

TEMPLATE = """
.version 8.0
.target sm_80
.address_size 64
.visible .entry tiny(.param .u64 words, .param .u64 out)
{
    .reg .b64 %rd<5>, %a<4>;
    .reg .b32 %r<5>, %t;
    .reg .pred %p<2>;
    .loc 1 7 1
    ld.param.u64 %a0, [words];
    ld.param.u64 %a1, [out];
    mov.u32 %t, %tid.x;
    mad.wide.u32 %a2, %t, 32, %a0;
    mad.wide.u32 %a3, %t, 8, %a1;
    ld.global.v2.u64 {%rd1, %rd2}, [%a2];
    ld.global.v2.u64 {%rd3, %rd4}, [%a2+16];
    cvt.u32.u64 %r1, %rd1;
    cvt.u32.u64 %r2, %rd2;
    cvt.u32.u64 %r3, %rd3;
    cvt.u32.u64 %r4, %rd4;
    mov.b64 %rd0, 0;
    BODY
    st.global.u64 [%a3], %rd0;
    ret;
}
.file 1 "kernel.cu"
"""


def plan(body, rows):
    """`body` leaves its result in %rd0, or in %r0 if it names that."""
    body += " cvt.u64.u32 %rd0, %r0;" if "%r0" in body else ""
    words = np.array([[word % 2**64 for word in (*row, 0, 0, 0, 0)[:4]] for row in rows], np.uint64)
    kernel = Kernel("tiny", "tiny", "cuda", "", TEMPLATE.replace("BODY", body))
    buffers = (
        Buffer("words", "uint64", words.shape, "input", words),
        Buffer("out", "uint64", (len(rows),), "output"),
    )
    launch = Launch((1, 1, 1), (len(rows), 1, 1), 0, kernel, (ArrayArg("words"), ArrayArg("out")))
    return Plan("tiny", buffers, (launch,), None, Answer.at("out", "vector", len(rows)))


def results(body, rows):
    return list(model.answer(plan(body, rows)))
