"""What Explore, Compare, the clinic and Speed show, as plain data that is built from reports.

The app draws these layouts with Streamlit (pages/widgets/render.py), and the site as HTML (site/render.py).
Nothing here runs a kernel. Only the layouts that have charts import Plotly.
"""
