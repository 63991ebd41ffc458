"""Files in, tables out: readers, fingerprints, tokens, prices and replay."""
