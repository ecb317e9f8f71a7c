"""Template filters. The settings load `pages` into every template."""
