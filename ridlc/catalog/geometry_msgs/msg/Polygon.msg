Point32[] points  # the last joins the first
