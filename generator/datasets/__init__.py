"""A release as a download: packing, describing and verifying it."""
