"""The editor's script and style, for a component that contains it."""

from ..web_files import read

_BODY = read("editor/undo.js", "editor/indentation.js", "editor/editor.js").replace(
    "export default", "return"
)
SCRIPT = f"const editorComponent = (() => {{\n{_BODY}\n}})();\n"
"""Defines `editorComponent`, the plain text editor, which keeps nothing by itself."""
STYLE = read("editor/editor.css")
