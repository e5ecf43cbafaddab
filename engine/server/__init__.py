"""Rules for the app's server."""
