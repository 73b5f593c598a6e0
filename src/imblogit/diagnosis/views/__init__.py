"""From one or more views of the rows to one classifier, which `outcome` describes.

A single matrix is blended with its `transformed` copies. The user's `several` views are fitted one
at a time, for all the labels at once. Either way, `comparison` gives the table of views, and
`directions` each view's mean difference and slope.
"""
