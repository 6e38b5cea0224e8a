# Each run of a notebook that the book shows, with its parameters.

two-colour:
  notebook: two-colour
  data: [swirl]
  title: From scans to expression values
  introduction: |
    {cite:t}`gevaert2008` measured each tumour twice on two-colour arrays, with the dyes swapped. Their scans
    are not included here, so four public zebrafish arrays stand in: the *swirl* mutant against the wild type,
    from Bioconductor's marray package. They show what the pre-processing does, and nothing about cancer.
  parameters: {example: swirl}

shuffle-test:
  notebook: shuffle-test
  data: [simulated]
  title: The shuffle test
  quick: {n_shuffles: 200, n_shuffles_custom: 19}

ovarian-pfs:
  notebook: added-value
  data: [tcga]
  title: Ovarian cancer, progression
  introduction: |
    This is the analysis behind Figure 1d–k of {cite:t}`verleyen2015`, on a stand-in: the public cohort closest to
    theirs. It also makes their Table 1, Figure S2 and Tables S2 and S4, to which [the map](/figure-map.md) leads.
    The interval of the gain follows {cite:t}`nadeau2003`, and the decision curve {cite:t}`vickers2006`.
  parameters:
    cohort: tcga-ovarian
    outcome: pfs
    horizon: 365
    n_shuffles_lasso: 10000
    n_shuffles_cv: 500
    labels: {age_group: age group, residual_disease: residual disease}
    paper_tests: true
    compare_with_paper: true
  quick: {n_shuffles: 200, n_shuffles_lasso: 200, n_shuffles_cv: 19, repeats: 5}

ovarian-os:
  notebook: added-value
  chapter: added-value-cohorts
  figures: [figure-1, figure-s2]
  data: [tcga]
  title: Ovarian cancer, overall survival
  introduction: |
    The same cohort and proteins, with death as the event and predictions judged at three years: the analysis
    behind Supplementary Figure S1 of {cite:t}`verleyen2015`. It is the second outcome that we test in these
    patients, and its p-values are not corrected for that.
  parameters:
    cohort: tcga-ovarian
    outcome: os
    horizon: 1095
    n_shuffles_lasso: 10000
    labels: {age_group: age group, residual_disease: residual disease}
    paper_tests: true
    compare_with_paper: true
  quick: {n_shuffles: 200, n_shuffles_lasso: 99, n_shuffles_cv: 0, repeats: 5}

ovarian-195:
  notebook: added-value
  chapter: added-value-cohorts
  figures: []
  data: [tcga]
  title: Ovarian cancer, every antibody
  introduction: |
    Progression again, now with every antibody on the array. With so many columns the apparent c-index is high
    whatever they hold, so only the shuffles and the held-out patients can judge them.
  parameters:
    cohort: tcga-ovarian-195
    outcome: pfs
    horizon: 365
    n_shuffles: 1000
    n_shuffles_cv: 0
    labels: {age_group: age group, residual_disease: residual disease}
    paper_tests: true
  quick: {n_shuffles: 39, repeats: 2}

kidney:
  notebook: added-value
  chapter: added-value-cohorts
  figures: []
  data: [tcga]
  title: Kidney cancer
  introduction: |
    The same ten proteins in a second disease, against overall survival. They were chosen to resemble an ovarian
    panel, so they are no test of the best markers for the kidney.
  parameters: {cohort: tcga-kidney, outcome: os, horizon: 1095, n_shuffles: 2000, labels: {age_group: age group}}
  quick: {n_shuffles: 99, repeats: 3}

survset-ovarian:
  notebook: added-value
  chapter: added-value-cohorts
  figures: []
  data: [survset-ovarian]
  title: Genes chosen on the outcome
  introduction: |
    A warning from real data. These genes appear to have been picked, from many thousands, for their link to
    relapse in these very patients. That selection cannot be repeated in the shuffles, because the other genes
    are gone. So even the valid tests are fooled, and small p-values here prove nothing.
  parameters: {cohort: survset-ovarian, horizon: 365, n_shuffles: 500, labels: {debulk: residual disease}}
  quick: {n_shuffles: 19, repeats: 2}

liver:
  notebook: added-value
  chapter: added-value-cohorts
  figures: []
  data: [liver]
  title: Liver cancer
  introduction: |
    A clinical record and a panel of tissue stains, as in the paper, but with few patients for so many columns:
    a common position for a first study of a marker. Fewer than half of the patients were stained, and they may not
    be typical.
  parameters:
    cohort: survset-liver
    horizon: 36
    n_shuffles: 2000
    labels:
      Age: age
      Gender: sex
      Cirrhosis: cirrhosis
      Tumorsize: tumour size
      Tumordifferentiation: differentiation
      Vascularinvasion: vascular invasion
      Tumormultiplicity: multiple tumours
      Capsulation: capsulation
      TNM: TNM stage
      BCLC: BCLC stage
  quick: {n_shuffles: 99, repeats: 3}

mclernon:
  notebook: external-added-value
  chapter: mclernon
  data: [mclernon]
  title: From Rotterdam to Germany
  introduction: |
    The catalogue's two cohorts follow the authors' recipe, with their splines. Like them, we use no selection and Efron's
    method for ties, and treat from a risk of 23%. They take the AUC and the Brier score at 4.99 years, so that some
    patients are followed past the horizon, and the rest at 5. Nobody has the event in between, so 4.99 serves for all.
  parameters:
    training_cohort: rotterdam
    independent_cohort: gbsg
    selection: null
    ties: efron
    horizon: 4.99
    threshold: 0.23
    labels: {pgr: PGR}
    compare_with_paper: mclernon

geloven:
  notebook: external-added-value
  chapter: geloven
  data: [geloven]
  title: Recurrence in older women
  introduction: |
    The authors validate one model, of age, size, nodes and hormone-receptor status. Here it is the combined model, and
    the clinical one, without the receptors, is our addition. As in their report, risks are judged at five years, and
    treatment starts at a risk of 20%.
  parameters:
    training_cohort: geloven-development
    independent_cohort: geloven-validation
    selection: null
    ties: efron
    horizon: 5
    threshold: 0.2
    labels: {ncat: nodes, hr_status: receptor status}
    compare_with_paper: geloven

platinum-record:
  notebook: added-value
  chapter: platinum
  figures: [primary-test, prediction]
  unsteady: [value selection_frequency, "table effect-size, row 2"]
  data: [platinum]
  title: Resistance to platinum in GSE30009
  parameters: {cohort: gse30009-platinum}
  quick: {n_shuffles: 99, repeats: 3}

external-ovarian:
  notebook: external-added-value
  chapter: external-cohorts
  figures: [external-gains, prediction]
  data: [gse51088, gse8842, gene-sets]
  title: From all stages to stage I
  introduction: |
    This pair shares the most genes, but it is a hard transfer: the independent patients all had stage I disease, and
    few died. Stage cannot rank them, so age is the only clinical variable.
  parameters:
    training_cohort: gse51088
    independent_cohort: gse8842
    time: os_days
    event: os_event
    outcome: os
    clinical: [age]
    missing: impute
    collections: [gevaert, ovarian]
    horizon: 1095

external-panel:
  notebook: external-added-value
  chapter: external-cohorts
  figures: []
  data: [gse51088, gse30009, gene-sets]
  title: To advanced disease, on a qPCR panel
  introduction: |
    The same training cohort, now tested in patients with advanced disease, who resemble it more. The price is a
    small panel that holds few of each signature's genes.
  parameters:
    training_cohort: gse51088
    independent_cohort: gse30009
    time: os_days
    event: os_event
    outcome: os
    clinical: [age, figo]
    labels: {figo: FIGO stage}
    missing: impute
    collections: [gevaert, ovarian]

external-consensus:
  notebook: external-added-value
  chapter: external-cohorts
  figures: []
  data: [consensus-ovarian, gene-sets]
  title: From TCGA to two other studies
  introduction: |
    The largest cohorts, with the fullest clinical record, but under a hundred genes. We test on the two consensusOV
    studies that record age, stage and debulking.
  parameters:
    training_cohort: consensus-ovarian
    training_studies: [TCGA]
    independent_cohort: consensus-ovarian
    independent_studies: [GSE9891, GSE49997]
    strata: study
    time: os_days
    event: os_event
    outcome: os
    clinical: [age, figo, debulking]
    labels: {figo: FIGO stage}
    missing: impute
    collections: [gevaert, ovarian]

validation-method:
  notebook: validation-method
  data: [simulated]
  title: How a classifier fools its maker
  quick: {n_pilots: 10}

breast-er:
  notebook: independent-validation
  data: [breast]
  title: "An easy task: oestrogen-receptor status"
  introduction: |
    We begin with a question whose answer is known. Oestrogen-receptor (ER) status shapes the expression of a breast
    tumour, so a sound method should find it, and this chapter shows what success looks like. It also explains each
    step; the next chapter gives the results of harder tasks.

    These breast cohorts are installed with the package and stand in for Gevaert's ovarian patients. They can show
    that the method works. They can say nothing about ovarian cancer, or about predicting anything a pathologist
    does not already know.
  parameters:
    pilot_cohort: gse4335
    independent_cohort: gse1992
    label: er
    labels: {er: oestrogen-receptor status, nodes: lymph nodes}
    positive: positive
    characteristics: [age, grade, nodes]
    gene_set_collection: breast
    hgnc: false
  quick: {n_permutations: 100, n_random: 100}

breast-events:
  notebook: independent-validation
  chapter: classifier-cohorts
  figures: []
  data: [breast]
  title: Breast cancer, early death
  introduction: |
    The breast pilot now faces a question that matters to a patient: death, from any cause, within three years. Those
    censored sooner have no label and are left out. The independent cohort was measured on another platform, so
    each cohort is standardised by itself.

    These installed breast cohorts stand in for the paper's hard task, response to platinum. They can show how a weak
    signal fares in new patients, but not whether response to a drug can be predicted.
  parameters:
    pilot_cohort: gse4335
    independent_cohort: gse3143
    label: early_event
    positive: early
    scaling: cohort
    characteristics: [age, er, grade, nodes]
    labels: {early_event: death within three years, er: oestrogen-receptor status, nodes: lymph nodes}
    gene_set_collection: breast
    hgnc: false
  quick: {n_permutations: 100, n_random: 100}

ovarian-stage:
  notebook: independent-validation
  chapter: classifier-cohorts
  figures: [performance, projection, further-projection]
  data: [gse12470, gse51088, gse8842]
  title: Ovarian cancer, stage
  introduction: |
    The paper's one success was telling stage I from advanced disease. Two public cohorts stand in for its patients. The
    projection uses three classes, as its Figure 4 does, with healthy tissue as the third, and a further cohort supplies
    stage I tumours with and without recurrence.

    Unlike the paper's, these cohorts come from different platforms: one holds log intensities and the other log
    ratios. Left unset, `scaling` would stop this run, and both choices are shown below. The cohorts can show whether
    a stage signal crosses laboratories. They cannot separate it from histology, or check the paper's own numbers.
  parameters:
    pilot_cohort: gse12470
    independent_cohort: gse51088
    label: stage
    labels: {stage: tumour stage}
    positive: advanced
    scaling: cohort
    characteristics: [age, histology, grade]
    projection_label: group
    further_cohort: gse8842
    further_label: recurrence
    gene_set_collection: ovarian
    compare_with_paper: true
    caveat: In these stand-in cohorts, stage is confounded with histology.
  quick: {n_permutations: 100, n_random: 300}

ovarian-platinum:
  notebook: independent-validation
  chapter: classifier-cohorts
  figures: [performance, projection]
  data: [gse30009]
  title: Ovarian cancer, response to platinum
  introduction: |
    This is the question that the paper cared about most, and where its pilot failed. One public study stands in for its
    patients, with the Norwegian site as the pilot and the US sites as the independent cohort. The sizes are close to
    the paper's, so it can show how little such a study settles. It measured only a panel of drug-resistance genes, so
    it cannot speak for the rest of the genome.
  parameters:
    pilot_cohort: gse30009
    pilot_where: {site: Norway}
    independent_cohort: gse30009
    independent_where: {site: US}
    label: platinum
    labels: {platinum: response to platinum, figo: FIGO stage}
    positive: resistant
    characteristics: [age, figo, grade, debulking]
    compare_with_paper: true
  quick: {n_permutations: 100}

ovarian-relapse:
  notebook: independent-validation
  chapter: classifier-cohorts
  figures: []
  data: [survset-ovarian]
  title: Ovarian cancer, early relapse
  introduction: |
    Relapse within a year stands in here for resistance to platinum, and four installed studies stand in for the paper's
    patients: one is the pilot, and the other three together are the independent cohort. With fewer genes than
    patients, gamma matters, so it is tuned in the pilot.

    The cohorts are large enough to show a small effect. But they cannot give a clean test, because the genes on offer
    were evidently picked for their link with relapse in all four studies. It is the leak of
    [the toy case](/studies/validation-method.md), met in a public data set.
  parameters:
    pilot_cohort: survset-ovarian-genes
    pilot_where: {study: GSE9891}
    independent_cohort: survset-ovarian-genes
    independent_where: {study: TCGA|GSE17260|GSE30161}
    label: early_event
    positive: early
    tune_gamma: true
    characteristics: [study, debulking]
    labels: {early_event: relapse within a year}
    hgnc: false
    caveat: The genes were evidently chosen on these same patients' outcomes, so even this result is optimistic.
  quick: {n_permutations: 100}

gene-sets:
  notebook: published-gene-sets
  data: [gene-sets, gse12470, gse51088, gse30009]
  title: Do published gene sets do better?
  quick: {n_random: 200}

optimism:
  notebook: optimism
  data: [breast]
  title: Where optimism comes from
  introduction: |
    The installed breast cohorts stand in for the patients of {cite:t}`gevaert2008`. They can show how optimism arises,
    but not how much of it was in that paper's pilot.
  quick: {sizes: [10, 20, 40], n_repeats: 5, n_rounds: 200}

cross-study:
  notebook: cross-study
  data: [consensus-ovarian, gse51088]
  title: Five studies, each against the others
  introduction: |
    Five ovarian studies stand in for Gevaert's patients, and relapse within a year for resistance to platinum. They
    can show how much a result depends on the pair of cohorts. They share under a hundred genes, kept for telling
    subtypes apart, so they cannot show that no genes predict relapse.
  parameters: {cohort: consensus-ovarian, known_overlap: true}
  quick: {tune_gamma: false}

calibration:
  notebook: calibration
  data: [simulated]
  title: Which tests cry wolf?
  quick: {n_cohorts: 30, n_shuffles: 19, n_cohorts_paper: 40}

real-records:
  notebook: real-records
  data: [real-records]
  title: Do the tests hold on real records?
  quick: {n_samples: 6, n_shuffles: 19, n_shuffles_real: 19}

power:
  notebook: power
  data: [simulated]
  title: Which test finds a real effect?
  quick: {n_cohorts: 30, n_shuffles: 19}

planning:
  notebook: planning
  data: [simulated]
  title: How many patients are enough?
  quick: {n_cohorts: 20, n_shuffles: 19}

claims:
  notebook: claims
  data: [tcga, gse12470, gse51088, gse8842, gse30009, mclernon, geloven]
  title: The ledger of claims
  needs: [ovarian-pfs, ovarian-os, ovarian-stage, ovarian-platinum, gene-sets, calibration, mclernon, geloven]

how-we-know:
  notebook: how-we-know
  data: [simulated, liver]
  title: How we know this is right
