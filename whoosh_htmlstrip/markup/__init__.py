"""HTML, read without building a tree. Nothing here knows of Whoosh."""
