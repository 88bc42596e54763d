"""Characters in; text, its map and a list of tags out. Nothing here knows how elements nest."""
