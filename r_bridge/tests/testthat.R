library(testthat)
library(pymldr)

test_check("pymldr", stop_on_warning = TRUE)
