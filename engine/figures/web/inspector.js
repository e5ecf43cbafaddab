// Pointing at a picture: hover describes a cell or thread, and a click lights a cell's inputs.

const slotAt = (spot, index) => (Array.isArray(spot.slots) ? spot.slots[index] : spot.slots + index);

function boxAt(spot, index) {
  const column = index % spot.columns;
  const width = spot.widths[column] ?? spot.widths[0];
  const top = spot.top + Math.floor(index / spot.columns) * spot.height;
  return [spot.lefts[column] ?? spot.lefts[0] + column * width, top, width, spot.height];
}

const outline = ([x, y, width, height]) => `M${x},${y}H${x + width}V${y + height}H${x}Z`;

class Inspector {
  /** `onChoice` gets a sentence on the cell chosen, or "" when none is. */
  constructor(picture, run, onChoice) {
    Object.assign(this, {
      picture,
      run,
      onChoice,
      facts: new Facts(run),
      spots: [],
      focus: null,
      chosen: null,
    });
    this.dimmed = svg("path", { class: "rl-dimmed" });
    this.lit = svg("path", { class: "rl-inputs" });
    this.ring = svg("path", { class: "rl-ring" });
    this.tip = html("div", { class: "rl-tip", role: "status", hidden: "" });
    picture.overlay.append(this.dimmed, this.lit, this.ring);
    picture.element.append(this.tip);
    filled(
      picture.element,
      {
        onpointermove: (event) => this.point(this.find(picture.locate(event))),
        onpointerleave: () => this.point(null),
        onclick: (event) => {
          const target = this.find(picture.locate(event));
          if (event.pointerType === "touch") this.point(target); // a finger cannot hover
          this.choose(target);
        },
      },
      [],
    );
  }

  show(frame, step) {
    this.step = step;
    this.spots = [frame.lens, ...frame.spots.map((index) => this.run.spots[index])].filter(Boolean);
    this.point(null);
    this.choose(null);
  }

  find([x, y]) {
    for (const spot of this.spots) {
      const line = Math.floor((y - spot.top) / spot.height);
      const end = Math.min(spot.count, (line + 1) * spot.columns);
      for (let index = line * spot.columns; line >= 0 && index < end; index++) {
        const [left, , width] = boxAt(spot, index);
        if (x >= left && x < left + width) return { spot, index };
      }
    }
    return null;
  }

  /** For the keyboard: move along the cells, or from patch to patch. */
  walk(along, between) {
    const cells = this.spots.filter((spot) => spot.kind === "cells");
    if (!cells.length) return;
    const { spot, index } = this.focus ?? { spot: cells.at(-1), index: 0 };
    const next = this.focus ? cells[clamp(cells.indexOf(spot) + between, 0, cells.length - 1)] : spot;
    this.point({ spot: next, index: clamp(index + (this.focus ? along : 0), 0, next.count - 1) });
  }

  point(target) {
    this.focus = target;
    this.tip.hidden = !target;
    this.ring.setAttribute("d", target ? outline(boxAt(target.spot, target.index)) : "");
    this.picture.element.classList.toggle("pointing", target?.spot.kind === "cells");
    if (!target) return;
    const { spot, index } = target;
    const slot = slotAt(spot, index);
    const [head, ...rest] =
      spot.kind === "cells"
        ? this.facts.describeCell(spot, slot)
        : this.facts.describeThread(this.step, slot);
    this.tip.replaceChildren(html("b", {}, head), ...rest.map((line) => html("div", {}, line)));

    const { clientWidth, clientHeight } = this.picture.element;
    const [x, y, width, height] = boxAt(spot, index).map(
      (value) => (value * clientWidth) / this.picture.width,
    );
    const below = y + height + 8 + this.tip.offsetHeight <= clientHeight;
    this.tip.style.left = `${clamp(x + width / 2 - 24, 0, Math.max(0, clientWidth - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${below ? y + height + 8 : y - 8 - this.tip.offsetHeight}px`;
  }

  choose(target) {
    const again = target && target.spot === this.chosen?.spot && target.index === this.chosen.index;
    this.chosen = target?.spot.kind === "cells" && !again ? target : null;
    const [dimmed, lit] = [[], []];
    let sentence = "";
    if (this.chosen) {
      const slot = slotAt(target.spot, target.index);
      const reached = this.facts.ancestry(this.facts.valueIn(target.spot, slot));
      for (const spot of this.spots.filter(({ kind }) => kind === "cells")) {
        for (let index = 0; index < spot.count; index++) {
          const value = this.facts.valueIn(spot, slotAt(spot, index));
          if (!reached.has(value)) dimmed.push(outline(boxAt(spot, index)));
          else if (value === this.run.initial[slotAt(spot, index)]) lit.push(outline(boxAt(spot, index)));
        }
      }
      lit.push(outline(boxAt(target.spot, target.index)));
      sentence = this.facts.describeMaking(target.spot, slot);
    }
    this.dimmed.setAttribute("d", dimmed.join(""));
    this.lit.setAttribute("d", lit.join(""));
    this.onChoice(sentence);
  }
}
