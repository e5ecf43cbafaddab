"""The site's pages, a file each. Their jobs come from the catalogues, so what is added there appears here."""
