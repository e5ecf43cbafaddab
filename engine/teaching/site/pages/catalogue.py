"""The site's pages, in the order of its navigation."""

from . import clinic, compare, explore, home, speed, tour

HOME, TOUR = home.PAGE, tour.PAGE
PAGES = (HOME, explore.PAGE, compare.PAGE, clinic.PAGE, speed.PAGE, TOUR)
