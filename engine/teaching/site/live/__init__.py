"""The live site: for a setting that was not recorded, this same engine runs in the visitor's browser.

`runtime` and `bundle` prepare Pyodide and the engine as the site is built. `answer` runs in the browser.
"""
