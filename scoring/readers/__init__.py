"""File syntaxes that several formats share."""
