# Fits the project's sample series with R's own arima(), for test_against_r.py.
# From the project's root: Rscript tests/sarima/r_reference.R

case <- function(file, value, order, seasonal = c(0, 0, 0), period = 1, log = FALSE,
                 constant = FALSE, regressors = character(), gaps = integer(), ahead = 6) {
  table <- read.csv(file.path("data", file), check.names = FALSE)
  n <- nrow(table) - ahead
  y <- replace(table[1:n, value], gaps, NA)
  xreg <- as.matrix(table[regressors])
  is_differenced <- order[2] + seasonal[2] > 0
  if (constant && is_differenced) xreg <- cbind(drift = seq_len(nrow(table)), xreg)
  rows <- function(which) if (ncol(xreg)) xreg[which, , drop = FALSE]
  past <- rows(1:n)
  fit <- arima(if (log) log(y) else y, order, list(order = seasonal, period = period), past,
               include.mean = constant, method = "ML", optim.control = list(reltol = 1e-12))
  made <- predict(fit, ahead, rows(n + 1:ahead))
  back <- function(z) as.vector((if (log) exp else identity)(made$pred + z * made$se))
  list(
    file = file, value = value, ahead = ahead, gaps = I(gaps),
    call = list(order = order, seasonal = seasonal, period = period, log = log,
                constant = constant, regressors = I(regressors)),
    expect = list(
      loglik = fit$loglik, aic = fit$aic, coefficients = as.list(fit$coef),
      standard_errors = as.list(sqrt(diag(fit$var.coef))),
      forecast = back(0), lower_95 = back(qnorm(0.025)), upper_95 = back(qnorm(0.975)),
      acf = acf(y, 5, plot = FALSE, na.action = na.pass)$acf[-1],
      pacf = as.vector(pacf(y, 5, plot = FALSE, na.action = na.pass)$acf)
    )
  )
}

cases <- list(
  case("AirPassengers.csv", "Passengers", c(0, 1, 1), c(0, 1, 1), 12, log = TRUE),
  case("AirPassengers.csv", "Passengers", c(2, 1, 0), c(1, 1, 0), 12),
  case("AirPassengers.csv", "Passengers", c(0, 1, 1), c(0, 1, 1), 12, log = TRUE,
       gaps = c(30, 31, 77, 120)),
  case("Nile.csv", "Flow", c(1, 0, 1), constant = TRUE),
  case("Nile.csv", "Flow", c(0, 1, 1), gaps = c(20, 21, 22, 60)),
  case("UK gas.csv", "Consumption", c(0, 0, 1), c(0, 1, 1), 4, log = TRUE, constant = TRUE),
  case("UK road casualties.csv", "Casualties", c(1, 0, 0), c(1, 0, 0), 12, log = TRUE,
       constant = TRUE, regressors = c("Petrol price", "Seat belt law")),
  case("Victoria electricity.csv", "Demand", c(1, 0, 1), c(0, 1, 1), 7,
       regressors = "Temperature")
)
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = I(8), pretty = TRUE),
           "tests/sarima/r_reference.json")
