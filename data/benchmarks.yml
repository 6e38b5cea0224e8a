# Written by benchmarks/run.py --save, but for the book's two times, which are entered by hand.
computer: AMD EPYC, 2 cores, Linux; Python 3.11.7, numba 0.68.1, numpy 2.4.6, lifelines 0.30.3, scikit-survival 0.28.0, survival 2.0.0
quick_book_seconds: 119
full_book_seconds: 580
waiting:
- {wait: 'Compiling, on first use', seconds: 52.4}
- {wait: 'An added-value report, 339 patients and 20 markers', seconds: 9.2}
- {wait: 'An independent-validation report, on its example cohorts', seconds: 13.5}
side_by_side:
- {work: 'A shuffle: Cox fit and c-index', peer: 'PyPI survival, fit alone', ours_ms: 0.0466, peer_ms: 1.43, ratio: 30.7}
- {work: 'A shuffle: Cox fit and c-index', peer: R coxph.fit and concordancefit, ours_ms: 0.0493, peer_ms: 2.08, ratio: 42.2}
- {work: 'A shuffle: Cox fit and c-index', peer: 'R rms::cph', ours_ms: 0.0477, peer_ms: 5.56, ratio: 117.0}
- {work: 'A shuffle: Cox fit and c-index', peer: scikit-survival, ours_ms: 0.0496, peer_ms: 24.8, ratio: 499.0}
- {work: 'A shuffle: Cox fit and c-index', peer: lifelines (Efron), ours_ms: 0.0554, peer_ms: 46.7, ratio: 843.0}
- {work: A shuffle with LASSO repeated, peer: eleven Coxnet paths, ours_ms: 1.89, peer_ms: 25.2, ratio: 13.4}
- {work: A shuffle with LASSO repeated, peer: R cv.glmnet, ours_ms: 1.81, peer_ms: 71.3, ratio: 39.4}
- {work: A shuffle with LASSO repeated, peer: 'R penalized::optL1', ours_ms: 2.03, peer_ms: 2950.0, ratio: 1450.0}
- {work: Ten-fold cross-validation, peer: 'R rms::validate', ours_ms: 0.618, peer_ms: 27.0, ratio: 43.7}
worst_size: {work: '700 patients and 5 columns, with Efron''s ties', peer: 'PyPI survival, fit alone', ours_ms: 0.0432, peer_ms: 0.328, ratio: 7.6}
