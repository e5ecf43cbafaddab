"""The machine: it executes PTX, keeps where each value came from, and tells `Watcher`s. It judges nothing."""
