# `markercheck book` stages this file with book/ and the studies' pages, then runs Jupyter Book.
title: markercheck
author: the markercheck contributors
copyright: ""
only_build_toc_files: false
exclude_patterns: ["**.ipynb"]
bibtex_bibfiles: [references.bib]

execute:
  execute_notebooks: "off" # papermill has run them

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # Jupyter Book's list without sphinx_thebe, whose script fails on every page, with the API's two and ours.
    extensions: [jupyter_book, myst_nb, sphinx_book_theme, sphinx_comments, sphinx_copybutton, sphinx_design,
      sphinx_external_toc, sphinxcontrib.bibtex, sphinx.ext.autodoc, sphinx.ext.napoleon,
      markercheck.compendium.sphinx_extension]
    # scikit-learn adds these to estimators, with links that only its own site can resolve.
    autodoc_default_options:
      exclude-members: set_fit_request, set_predict_request, set_score_request, set_transform_request
    autodoc_typehints: none
    autodoc_member_order: bysource
    bibtex_reference_style: author_year
    default_role: literal
    html_context: {default_mode: light} # the figures are drawn on white
    html_copy_source: false
    html_css_files: [results.css, book.css]
    html_domain_indices: false
    html_js_files: [book.js, search.js]
    html_use_index: false
    html_show_copyright: false
    # Not _static, where Jupyter Book would load MathJax a second time.
    html_static_path: [static]
    html_theme_options:
      home_page_in_toc: true
      search_bar_text: Search this book
      use_download_button: false
      use_fullscreen_button: false
      footer_content_items: []
    mathjax_path: tex-svg-full.js
    mathjax3_config: {options: {enableMenu: false}}
    myst_dmath_allow_digits: false
    myst_heading_anchors: 3
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false
    numfig: false # numbers would be mistaken for those of the papers' figures
    toc_object_entries_show_parents: hide
