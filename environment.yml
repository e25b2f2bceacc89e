# conda env create -f environment.yml && conda activate poseinv && jupyter lab notebooks/00-tour.ipynb
name: poseinv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbval>=0.11
  - numpy>=2.1
  - pandas>=2.2
  - pillow>=10
  - platformdirs>=4
  - plotly>=6
  - pyarrow>=16
  - scikit-learn>=1.6
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - opencv-python-headless>=5.1 # conda's build cannot load the face networks
      - --editable .
