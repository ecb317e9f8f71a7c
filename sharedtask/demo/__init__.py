"""Three invented challenges to try the site with. Every note, team and person in them is made up."""
