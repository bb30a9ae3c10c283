"""Logs whose messages are lists of `text`, `functionCall` and `functionResponse` parts."""
