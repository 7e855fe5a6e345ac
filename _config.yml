title: Token Laws
author: the Token Laws authors
copyright: "2026"
only_build_toc_files: true

# The one place for the repository's address. After changing it, run `make sync`.
repository:
  url: https://github.com/token-laws/token-laws
  branch: main

execute:
  execute_notebooks: "off" # `tokenlaws build` has already run them, through papermill

launch_buttons:
  colab_url: https://colab.research.google.com

html:
  use_repository_button: true

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true # or html_theme_options would remove the Colab button
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline,
    tokenlaws_book.build.extension]
  config:
    autodoc_member_order: bysource
    autodoc_typehints: description
    autodoc_typehints_description_target: documented_params # and every return type
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: [] # a second search bar
    myst_heading_anchors: 3
    napoleon_attr_annotations: false
    napoleon_use_ivar: true
    python_use_unqualified_type_names: true
    nb_merge_streams: true
    nb_render_markdown_format: myst
