// Names that Python puts in scope as it joins the scripts (figures/assets.py, workshop/assets.py, widgets/editor/assets.py).

declare var Plotly: any;
declare var ReductionLab: any;
declare var mountTour: any;
declare var editorComponent: any;
