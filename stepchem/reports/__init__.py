"""Predictions written out: as a terminal table, CSV, JSON Lines or an HTML page."""
