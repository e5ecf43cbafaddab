"""One kernel on many inputs."""
