# What the catalogue says of each cohort. The LOADERS in markercheck/datasets load them.

tcga-ovarian:
  kind: survival
  title: TCGA ovarian
  summary: "Ovarian: ten proteins; age, stage, residual disease, regimen"
  outcomes: {os: overall survival, pfs: progression-free interval}
  time_unit: days
  files: [OV.RPPA.20160128.rda, TCGA-CDR-SupplementalTableS1.xlsx, OV.clinical.20160128.rda]
  credit: TCGA Research Network; outcomes from Liu et al. (2018); files from RTCGA
  description: >-
    Serous ovarian cancers from TCGA, with proteins measured by reverse-phase array in the primary tumour.
    They stand in for the Edinburgh cohort of Verleyen et al., whose histologies were mixed. The ten
    antibodies were chosen by name, not by outcome, to resemble those of Verleyen et al.

tcga-ovarian-195:
  kind: survival
  title: TCGA ovarian, all antibodies
  summary: "Ovarian: the same patients with all 195 antibodies"
  outcomes: {os: overall survival, pfs: progression-free interval}
  time_unit: days
  files: [OV.RPPA.20160128.rda, TCGA-CDR-SupplementalTableS1.xlsx, OV.clinical.20160128.rda]
  credit: TCGA Research Network; outcomes from Liu et al. (2018); files from RTCGA
  description: >-
    Serous ovarian cancers from TCGA, with proteins measured by reverse-phase array in the primary tumour.
    They stand in for the Edinburgh cohort of Verleyen et al., whose histologies were mixed. Every antibody
    that was measured in all samples is used.

tcga-ovarian-age-stage:
  kind: survival
  title: TCGA ovarian, age and stage
  summary: "Ovarian: ten proteins; age and stage only"
  outcomes: {os: overall survival, pfs: progression-free interval}
  time_unit: days
  files: [OV.RPPA.20160128.rda, TCGA-CDR-SupplementalTableS1.xlsx]
  credit: TCGA Research Network; outcomes from Liu et al. (2018); files from RTCGA
  description: >-
    Serous ovarian cancers from TCGA, with proteins measured by reverse-phase array in the primary tumour.
    They stand in for the Edinburgh cohort of Verleyen et al., whose histologies were mixed. The ten
    antibodies were chosen by name, not by outcome, to resemble those of Verleyen et al.

tcga-kidney:
  kind: survival
  title: TCGA kidney
  summary: "Kidney: ten proteins; age, stage, grade"
  outcomes: {os: overall survival, pfs: progression-free interval}
  time_unit: days
  files: [KIRC.RPPA.20160128.rda, TCGA-CDR-SupplementalTableS1.xlsx]
  credit: TCGA Research Network; outcomes from Liu et al. (2018); files from RTCGA
  description: >-
    Clear-cell kidney cancers from TCGA, with proteins from reverse-phase arrays: a second disease. The ten
    antibodies were chosen by name, not by outcome, to resemble those of Verleyen et al.

survset-ovarian:
  kind: survival
  title: Four ovarian studies (dataOvarian1)
  summary: "Ovarian: 158 genes chosen on the outcome"
  outcomes: {pfs: relapse-free survival}
  time_unit: days
  files: []
  credit: Ganzfried et al. (2013), through the joint.Cox and SurvSet packages
  description: >-
    Ovarian cancers from four studies, each its own stratum. The only clinical variable is debulk, the
    source's code for residual tumour under or over 1 cm. Beware: the genes were evidently chosen for their
    link to relapse in these same patients, so every test of them here is optimistic, and neither shuffling
    nor cross-validation can undo that.

survset-liver:
  kind: survival
  title: Liver cancer (hepatoCellular)
  summary: "Liver: 17 tissue stains"
  outcomes: {os: overall survival}
  time_unit: months
  files: []
  credit: Li et al. (2014), through the asaur and SurvSet packages
  description: >-
    Hepatocellular carcinomas with a clinical record and tissue staining. Most stains were made for fewer
    than half of the patients, who need not be typical of the rest. The twelve ratios computed from the cell
    counts are left out, as each set of six sums to one. So is HBsAg, which all but one of these patients
    have in common. Clinical levels keep the source's numeric codes.

survset-liver-cxcl17:
  kind: survival
  title: Liver cancer, CXCL17 (hepatoCellular)
  summary: "Liver: three CXCL17 stains"
  outcomes: {os: overall survival}
  time_unit: months
  files: []
  credit: Li et al. (2014), through the asaur and SurvSet packages
  description: >-
    Hepatocellular carcinomas with a clinical record and tissue staining. Only CXCL17 was stained for
    everyone. Clinical levels keep the source's numeric codes.

rotterdam:
  kind: survival
  title: Rotterdam
  summary: "Breast: progesterone receptor; size, nodes, grade"
  outcomes: {pfs: recurrence or death}
  time_unit: years
  files: [rotterdam.csv]
  credit: Rotterdam tumour bank, as in R's survival; prepared as by McLernon et al. (2023)
  description: >-
    Primary breast cancers from Rotterdam, prepared as by McLernon et al. The event is recurrence or death,
    and follow-up is censored at five years. Nodes are capped at 19 and the progesterone receptor at 1360.

gbsg:
  kind: survival
  title: GBSG
  summary: "Breast: the same variables, in other patients"
  outcomes: {pfs: recurrence or death}
  time_unit: years
  files: [gbsg.csv]
  credit: German Breast Cancer Study Group, as in R's survival; prepared as by McLernon et al. (2023)
  description: >-
    Node-positive breast cancers of the German Breast Cancer Study Group, prepared as Rotterdam's are.

geloven-development:
  kind: survival
  title: van Geloven's development cohort
  summary: "Breast: receptor status; age, size, nodes; death competes"
  outcomes: {pfs: recurrence}
  time_unit: years
  files: [rdata.rds]
  credit: van Geloven et al. (2022)
  description: >-
    Older women with breast cancer, from van Geloven et al. The event is recurrence, and death without
    recurrence competes with it. There is no molecular assay, so hormone-receptor status stands as the marker.

geloven-validation:
  kind: survival
  title: van Geloven's validation cohort
  summary: "Breast: the same variables, in other patients"
  outcomes: {pfs: recurrence}
  time_unit: years
  files: [vdata.rds]
  credit: van Geloven et al. (2022)
  description: >-
    The older women in whom van Geloven et al. validate their model of recurrence.

gse30009-platinum:
  kind: response
  title: GSE30009
  summary: "Ovarian: resistance to platinum; genes; age, stage, debulking"
  outcomes: {response: resistance to platinum}
  files: [GSE30009_eset.rda]
  credit: GEO GSE30009, PubMed 22492981; curatedOvarianData (Ganzfried et al. 2013)
  description: >-
    Advanced serous ovarian cancers whose response to platinum is known, with Norway and the US as strata.
    The markers are the genes of a qPCR panel for drug resistance that were measured in all of them. So few
    patients can show only a large effect.

gse12470:
  kind: expression
  title: GSE12470
  summary: "Ovarian: healthy, stage I and advanced"
  files: [GSE12470_eset.rda]
  credit: GEO GSE12470, PubMed 19486012; curatedOvarianData (Ganzfried et al. 2013)
  description: >-
    Serous ovarian cancers (8 stage I, 35 advanced) and 10 samples of healthy peritoneum, from Japan, as log
    intensities. There is no follow-up, and eight early tumours are few to learn from.

gse51088:
  kind: expression
  title: GSE51088
  summary: "Ovarian: healthy and all stages, with survival"
  files: [GSE51088_eset.rda]
  credit: GEO GSE51088, PubMed 24368280; curatedOvarianData (Ganzfried et al. 2013)
  description: >-
    Primary ovarian cancers and healthy ovaries, as log ratios to a pool of ovarian samples. Only one stage
    I tumour is serous, so a model that tells the stages apart may be seeing histology. Stage II is neither
    early nor advanced here. Some patients are also in TCGA.

gse30009:
  kind: expression
  title: GSE30009
  summary: "Ovarian: response to platinum in Norway and the US"
  files: [GSE30009_eset.rda]
  credit: GEO GSE30009, PubMed 22492981; curatedOvarianData (Ganzfried et al. 2013)
  description: >-
    Advanced ovarian cancers from Norway and the US, on a qPCR panel of 359 drug-resistance genes. Response
    to platinum is known for only 49 patients, so intervals are wide, and published gene sets share few
    genes with the panel.

gse8842:
  kind: expression
  title: GSE8842
  summary: "Ovarian: stage I with and without recurrence"
  files: [GSE8842_eset.rda]
  credit: GEO GSE8842, PubMed 19047114; curatedOvarianData (Ganzfried et al. 2013)
  description: >-
    Stage I ovarian tumours of mixed histology, 15 of them borderline, as log ratios; 21 recurred. With no
    advanced tumours, it cannot test a model of stage by itself.

gse4335:
  kind: expression
  title: GSE4335
  summary: "Breast: oestrogen-receptor status and survival"
  files: []
  credit: GEO GSE4335; survJamda.data (Yasrebi et al. 2009), through SurvSet
  description: >-
    Breast cancers, as log ratios, with oestrogen-receptor status and overall survival. An early event is a
    death within three years. It can say nothing about ovarian cancer.

gse1992:
  kind: expression
  title: GSE1992
  summary: "Breast: oestrogen-receptor status and relapse"
  files: []
  credit: GEO GSE1992; survJamda.data (Yasrebi et al. 2009), through SurvSet
  description: >-
    Breast cancers, a few sampled from metastases, as log ratios, with oestrogen-receptor status and
    relapse-free survival. An early event is relapse or death from the disease within three years, which is
    not the outcome of the other breast cohorts. Follow-up is short. It can say nothing about ovarian
    cancer.

gse3143:
  kind: expression
  title: GSE3143
  summary: "Breast: oestrogen-receptor status and survival"
  files: []
  credit: GEO GSE3143; survJamda.data (Yasrebi et al. 2009), through SurvSet
  description: >-
    Breast cancers, as log intensities, with overall survival and oestrogen-receptor level (above zero
    counts as positive). An early event is a death within three years. It can say nothing about ovarian
    cancer.

survset-ovarian-genes:
  kind: expression
  title: SurvSet ovarian
  summary: "Ovarian: relapse in four studies, 158 genes chosen on that outcome"
  files: []
  credit: dataOvarian1 of joint.Cox, from curatedOvarianData (Ganzfried et al. 2013), through SurvSet
  description: >-
    Ovarian cancers from four studies, with 158 genes already scaled within each study. The genes were
    evidently chosen for their link with relapse in these same patients, so no study is truly independent of
    another and every result is optimistic. Relapse within a year only stands in for resistance to platinum.

consensus-ovarian:
  kind: expression
  title: consensusOV
  summary: "Ovarian: relapse and survival in five studies, 95 genes"
  files: [consensusOV_sysdata.rda]
  credit: GSE9891, TCGA, GSE49997, GSE17260, GSE26193, through consensusOV
  description: >-
    Ovarian cancers from five studies, with the 95 genes that all five share, already scaled within each
    study by the consensusOV package. Its authors kept these genes for subtyping, and published signatures
    share few of them. Relapse within a year only stands in for resistance to platinum.
