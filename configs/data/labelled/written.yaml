drafts: {folder: written, column: drafts, corrected: 0.3, single: 0.45, tokenized: 0.15, lower_cased: 0.04}
summaries: {folder: written, column: summaries, corrected: 0.45, single: 0.8, tokenized: 0.05, lower_cased: 0.03}
