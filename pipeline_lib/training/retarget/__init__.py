"""Trains what `pipeline_lib.retarget` uses: BING, the choice of features, the mixtures and the scene SVM."""
