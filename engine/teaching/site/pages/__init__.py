"""The site's pages, a file each. Their jobs come from the catalogues, so what is added there appears here."""

from . import clinic, compare, explore, home, speed, tour

HOME, TOUR = home.PAGE, tour.PAGE
PAGES = (HOME, explore.PAGE, compare.PAGE, clinic.PAGE, speed.PAGE, TOUR)
