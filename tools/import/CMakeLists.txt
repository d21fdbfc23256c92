# The readers behind `kvtool import`.
