"""Files of rows and columns, as people save them."""
