"""The HTTP API and the web page: who asks, what they may see, and the limits on asking."""
