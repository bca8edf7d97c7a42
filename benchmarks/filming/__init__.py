"""Films lectures whose content and times are known."""
