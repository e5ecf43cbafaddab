"""Pictures that leave the page, with their titles, legends and origins."""
