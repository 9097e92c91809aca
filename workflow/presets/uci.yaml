# Eight sets downloaded from UCI, with the three that the paper names: Monks3, WDBC and Cloud.
source: uci
datasets: [monks1, monks3, spect, sonar, ionosphere, haberman, wdbc, cloud]
