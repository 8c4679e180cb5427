"""The drawing pad and the widgets that every screen shares."""
