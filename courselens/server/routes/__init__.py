"""The routes. Each is on a router that names who may call it."""
