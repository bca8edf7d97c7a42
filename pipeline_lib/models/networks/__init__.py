"""The networks, written in torch. Only training and a GPU import them; a CPU runs their exported graphs."""
