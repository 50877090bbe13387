# micromamba create -f environment.yml, or conda env create, from the checkout.
# Snakemake is not on conda-forge, so all packages come from pip, at the pinned versions.
name: linkagelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
      - -e .
