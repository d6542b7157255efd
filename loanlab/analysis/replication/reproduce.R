# Fit the models of models.csv to the data in this folder, and write reproduced.csv.
# Needs only base R: Rscript reproduce.R. Its estimates are those of coefficients.csv.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
if (length(script)) setwd(dirname(gsub("~+~", " ", script, fixed = TRUE)))

# As text, so that no level is mistaken for a number or for a missing value.
read <- function(name) read.csv(paste0(name, ".csv"), colClasses = "character", na.strings = "")

# The loan study: least squares, with a row for each person.
between_people <- function(people, outcome, model, terms) {
  people <- people[complete.cases(people[c(outcome, terms)]), ]
  x <- if (model == "factorial") factorial_columns(people)
  x <- c(x, lapply(people[terms], as.numeric), list(constant = rep(1, nrow(people))))
  lm.fit(do.call(cbind, x), as.numeric(people[[outcome]]))$coefficients
}

# A centred dummy for each level but the first, and every product of those. A coefficient is
# then a difference from the first level, averaged equally over the other factors.
factorial_columns <- function(people) {
  factors <- read("factors")
  own <- factors[factors$study == people$study[1], ]
  columns <- list()
  for (column in unique(own$column)) {
    levels <- own[own$column == column & own$coded_as %in% people[[column]], ]
    earlier <- columns
    for (i in seq_len(nrow(levels))[-1]) {
      term <- levels$term[i]
      columns[[term]] <- (people[[column]] == levels$coded_as[i]) - 1 / nrow(levels)
      for (name in names(earlier)) {
        columns[[paste0(name, ":", term)]] <- earlier[[name]] * columns[[term]]
      }
    }
  }
  columns
}

# Shortlisting: least squares, with an intercept for each person.
within_people <- function(ratings, outcome, model, terms) {
  suffix <- if (model == "normalized") "_normalized" else ""
  y <- as.numeric(ratings[[paste0(outcome, suffix)]])
  fairness <- as.numeric(ratings[[paste0("fairness", suffix)]])
  gap <- as.numeric(ratings$parity_difference)
  near <- pmin(gap, mean(range(gap)))
  far <- pmax(gap, mean(range(gap)))
  predictors <- list( # each term is the coefficient of its first predictor
    slope = gap,
    slope_near = cbind(near, far),
    slope_far = cbind(far, near),
    near_minus_far = cbind(near, gap),
    women_minus_men = cbind(gap * (ratings$favored %in% "female"), gap),
    on_fairness = fairness,
    on_fairness_at_level = cbind(fairness, outer(gap, unique(gap)[-1], "=="))
  )
  sapply(predictors[terms], function(x) {
    kept <- complete.cases(y, x)
    data <- apply(cbind(y, x)[kept, ], 2, function(values) values - ave(values, ratings$id[kept]))
    lm.fit(data[, -1, drop = FALSE], data[, 1])$coefficients[[1]]
  })
}

models <- read("models")
about <- c("study", "outcome", "model")
results <- data.frame(models[0, about], term = character(), estimate = numeric())
for (i in seq_len(nrow(models))) {
  m <- models[i, ]
  rows <- read(m$file)
  rows <- rows[rows$study %in% m$study & rows$included == "1", ]
  estimate <- if (m$file == "ratings") within_people else between_people
  found <- estimate(rows, m$outcome, m$model, setdiff(strsplit(m$terms, " ")[[1]], NA))
  found <- data.frame(m[about], term = names(found), estimate = found, row.names = NULL)
  results <- rbind(results, found)
}
write.csv(results, "reproduced.csv", row.names = FALSE)
