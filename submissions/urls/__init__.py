"""The URLs of the participants' pages."""
