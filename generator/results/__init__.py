"""Tables in, results out. Nothing here touches a file."""
