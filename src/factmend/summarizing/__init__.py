"""Sample, gate, localize, ask, repair, select."""
