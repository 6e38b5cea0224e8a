# Written by benchmarks/run.py --save.
computer: AMD EPYC, 2 cores, Linux; Python 3.11.7, numba 0.68.1, numpy 2.4.6, lifelines 0.30.3, scikit-survival 0.28.0, survival 2.0.0
waiting:
- {wait: 'The first report, 461 patients, compiling included', before: 22a2c2e, seconds: 14.5, processor_seconds: 14.6, megabytes: 600.0, before_seconds: 66.1, before_processor_seconds: 81.0, before_megabytes: 701.0}
- {wait: 'A later report, 461 patients', before: 22a2c2e, seconds: 5.43, processor_seconds: 5.56, megabytes: 465.0, before_seconds: 25.8, before_processor_seconds: 41.3, before_megabytes: 451.0}
- {wait: The same with Verleyen's tests, before: 22a2c2e, seconds: 23.8, processor_seconds: 35.4, megabytes: 625.0, before_seconds: 24.4, before_processor_seconds: 39.8, before_megabytes: 449.0}
- {wait: 'A report on 3,000 patients', before: 22a2c2e, seconds: 5.83, processor_seconds: 6.53, megabytes: 491.0, before_seconds: 58.7, before_processor_seconds: 106.0, before_megabytes: 485.0}
- {wait: 'A report on 8,000 patients', seconds: 7.2, processor_seconds: 8.05, megabytes: 558.0}
- {wait: 'A report on 30,000 patients', seconds: 15.0, processor_seconds: 20.5, megabytes: 784.0}
- {wait: 'A report on 300 patients and 20,000 genes', before: 22a2c2e, seconds: 16.6, processor_seconds: 21.4, megabytes: 1070.0, before_seconds: 46.7, before_processor_seconds: 71.1, before_megabytes: 1170.0}
- {wait: 'Leave-one-out of 1,000 samples and 2,000 genes', before: 22a2c2e, seconds: 3.28, processor_seconds: 3.46, megabytes: 426.0, before_seconds: 73.1, before_processor_seconds: 73.2, before_megabytes: 337.0}
- {wait: 'The full book, from nothing', before: 22a2c2e, seconds: 342.0, processor_seconds: 671.0, megabytes: 1240.0, before_seconds: 418.0, before_processor_seconds: 806.0, before_megabytes: 5440.0}
side_by_side:
- {work: 'A shuffle: Cox fit and c-index', peer: 'PyPI survival, fit alone', ours_ms: 0.0379, peer_ms: 1.25, ratio: 32.9}
- {work: 'A shuffle: Cox fit and c-index', peer: R coxph.fit and concordancefit, ours_ms: 0.0376, peer_ms: 2.05, ratio: 54.5}
- {work: 'A shuffle: Cox fit and c-index', peer: 'R rms::cph', ours_ms: 0.04, peer_ms: 6.59, ratio: 165.0}
- {work: 'A shuffle: Cox fit and c-index', peer: scikit-survival, ours_ms: 0.0412, peer_ms: 20.7, ratio: 503.0}
- {work: 'A shuffle: Cox fit and c-index', peer: lifelines (Efron), ours_ms: 0.0413, peer_ms: 47.1, ratio: 1140.0}
- {work: A shuffle with LASSO repeated, peer: eleven Coxnet paths, ours_ms: 0.934, peer_ms: 20.4, ratio: 21.9}
- {work: A shuffle with LASSO repeated, peer: R cv.glmnet, ours_ms: 0.942, peer_ms: 68.2, ratio: 72.5}
- {work: A shuffle with LASSO repeated, peer: 'R penalized::optL1', ours_ms: 0.949, peer_ms: 1830.0, ratio: 1930.0}
- {work: Ten-fold cross-validation, peer: 'R rms::validate', ours_ms: 0.503, peer_ms: 26.0, ratio: 51.7}
- {work: 'A shuffle of the primary test, once the markers are adjusted', peer: 'SciPy monte_carlo_test, vectorised; 339 patients and 31 columns', ours_ms: 0.00338, peer_ms: 0.00595, ratio: 1.76}
- {work: 'A shuffle of the primary test, once the markers are adjusted', peer: 'SciPy monte_carlo_test, vectorised; 5,000 patients and 100 columns', ours_ms: 0.0841, peer_ms: 0.132, ratio: 1.57}
- {work: 'A shuffle: logistic fit and AUC', peer: 'scikit-learn, fit alone; 339 patients and 31 columns', ours_ms: 0.0374, peer_ms: 1.2, ratio: 32.2}
- {work: 'A shuffle: logistic fit and AUC', peer: 'scikit-learn, fit alone; 5,000 patients and 100 columns', ours_ms: 1.09, peer_ms: 10.4, ratio: 9.52}
- {work: Ten-fold cross-validation of both competing events' models, peer: 'PyPI survival, fits alone; 339 patients and 31 columns', ours_ms: 1.0, peer_ms: 16.0, ratio: 15.9}
- {work: Ten-fold cross-validation of both competing events' models, peer: 'PyPI survival, fits alone; 5,000 patients and 100 columns', ours_ms: 39.7, peer_ms: 1290.0, ratio: 32.4}
worst_size: {work: '100 patients and 5 columns, with Breslow''s ties', peer: 'PyPI survival, fit alone', ours_ms: 0.00441, peer_ms: 0.0487, ratio: 11.0}
validating:
- {work: 'time to an event, 500 patients', peer: 'R riskRegression::Score', ours_ms: 7.04, peer_ms: 45.0, ratio: 6.39}
- {work: 'time to an event, 30,000 patients', peer: 'R riskRegression::Score', ours_ms: 51.6, peer_ms: 186.0, ratio: 3.6}
- {work: 'competing risks, 500 patients', peer: 'R riskRegression::Score', ours_ms: 4.18, peer_ms: 47.0, ratio: 11.2}
- {work: 'competing risks, 30,000 patients', peer: 'R riskRegression::Score', ours_ms: 46.9, peer_ms: 186.0, ratio: 3.97}
- {work: 'yes/no, 500 patients', peer: 'R riskRegression::Score', ours_ms: 4.28, peer_ms: 30.0, ratio: 7.01}
- {work: 'yes/no, 30,000 patients', peer: 'R riskRegression::Score', ours_ms: 27.5, peer_ms: 110.0, ratio: 4.0}
