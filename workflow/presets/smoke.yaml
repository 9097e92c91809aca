# One small data set through every rule, in seconds.
datasets: [haberman]
noise_levels: [0, 0.1]
repeats: 2
folds: 3
grid:
  C: [0.5, 8]
  gamma: [2]
  tau: [-1, 0, 0.5]
