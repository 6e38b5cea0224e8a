# Written by benchmarks/run.py --save, but for the book's two times, which are entered by hand.
computer: AMD EPYC, 2 cores, Linux; Python 3.11.7, numba 0.68.1, numpy 2.4.6, pandas 2.3.3, scipy 1.17.1, scikit-learn 1.9.1, lifelines 0.30.3, scikit-survival 0.28.0, survival 2.0.0
quick_book_seconds: 171
full_book_seconds: 529
waiting:
- {wait: 'Compiling, on first use', seconds: 55.2}
- {wait: 'An added-value report, 339 patients and 20 markers', seconds: 33.8}
side_by_side:
- {work: 'A shuffle: Cox fit and c-index', peer: 'PyPI survival, fit alone', ours_ms: 0.0795, peer_ms: 2.32, ratio: 29.1}
- {work: 'A shuffle: Cox fit and c-index', peer: R coxph.fit and concordancefit, ours_ms: 0.0776, peer_ms: 3.33, ratio: 42.9}
- {work: 'A shuffle: Cox fit and c-index', peer: 'R rms::cph', ours_ms: 0.0784, peer_ms: 9.81, ratio: 125.0}
- {work: 'A shuffle: Cox fit and c-index', peer: scikit-survival, ours_ms: 0.0778, peer_ms: 44.2, ratio: 568.0}
- {work: 'A shuffle: Cox fit and c-index', peer: lifelines (Efron), ours_ms: 0.0848, peer_ms: 95.5, ratio: 1130.0}
- {work: A shuffle with LASSO repeated, peer: eleven Coxnet paths, ours_ms: 2.8, peer_ms: 40.5, ratio: 14.4}
- {work: A shuffle with LASSO repeated, peer: R cv.glmnet, ours_ms: 2.81, peer_ms: 113.0, ratio: 40.3}
- {work: A shuffle with LASSO repeated, peer: 'R penalized::optL1', ours_ms: 2.84, peer_ms: 3930.0, ratio: 1390.0}
- {work: Ten-fold cross-validation, peer: 'R rms::validate', ours_ms: 0.917, peer_ms: 38.9, ratio: 42.4}
worst_size: {work: '700 patients and 5 columns, with Efron''s ties', peer: 'PyPI survival, fit alone', ours_ms: 0.0697, peer_ms: 0.529, ratio: 7.59}
