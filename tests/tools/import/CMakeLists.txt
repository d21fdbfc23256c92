# The tests of `kvtool import`.
