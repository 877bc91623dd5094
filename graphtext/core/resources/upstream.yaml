# The upstream files that data sets and NELL-995 are built from: a SHA-256 or git object id for each path.
textgcn:
  repository: yao8839836/text_gcn
  commit: 962223652e9bb164ac2d83cd09fc7b8845ce860b
  files:
    data/ohsumed.txt: 724b8ed25eb3d99b90b86fdc4ef5e2450b386ff0ba348afe38f420cd61eccc16
    data/20ng.txt: 5ec2cc32d698f77f64abe8f9d6e2578b623d85a837d9f04b8387dfee7da83839
    data/mr.txt: 184c1b3b7f9695174fcf949738a661ba9d798b0e500721d0644daab4d095e134
    data/corpus/mr.txt: 2ce386f81c1ebd45fd2c0d2a41e8702e78f2dbeeb88fc8f3cff680211f303689
    data/R8.txt: 4ab8362c508bf7b1c591bca4e4d72ff6e9ff7a730a94cb0a5dfddf237a7cc025
    data/R52.txt: dd0c08ca54cb51be909f309525643fdc235efecf674a91d854306b939badd239
    data/corpus/ohsumed.txt: git-blob:5d1043a014d14ae5a22afb79dd33255d48fafee7
    data/corpus/20ng.txt: git-blob:de034abac2ffce08a6aa384ab4072f39cda3fa00
reuters:
  repository: loki86/ksr_zadanie1V2
  commit: d16457fd9d6d2b623fffc163746092b89a6e2fef
  files:
    reut2-000.sgm: 686f5cf549930e23184bcba2328c7d01348df20f7167ff25e6d3495090c3f822
    reut2-001.sgm: b7fc3231dd9f95fb53518f8d5739d41524fa8dacdb21ddb7f612d9a475c14ea1
    reut2-002.sgm: 99f18068d0518952987dedd78c622e5c2a584e357d264d3754696c815f3e6628
    reut2-003-full.sgm: 24c0aec30c53acfeceff6df391a278282f61febdea3852e74f1ae01af088d5bd
    reut2-004.sgm: 726342c19a65873330b412378cd6a3f0d512035f5223146ddd60930c62eb6ff0
    reut2-005.sgm: d09de619b6dd2d047d5124681f6df90550abaf592020d1c1ce338ae9b91522e7
    reut2-006.sgm: b5535c0d66b01f4976f84621a4a795afbc00d2c4bd0a1b7ae426df6630fb361d
    reut2-007.sgm: aa706007ec84a03537a3921ca976d60e11b3f99e4b9e9b2d5c81dd384d2c2062
    reut2-008.sgm: a3994583694a00b7c744097c1d7eabfcf90f2e6650cc21663e46828035a336cb
    reut2-009.sgm: 29995f606dd1a9bdf907eacc9d879846c716860d9d9141676979474aaea39c7d
    reut2-010.sgm: 996df6008089bd09fa5b28a4d2eb0ee5f7b9d4601cde566fed3926ac82960fa3
    reut2-011.sgm: d3a2782015247d9c2bffb8926267827fdd449c70d619435ef01a25a1c56a53ca
    reut2-012.sgm: da31035d483851f2aebce5b66d779e5e2c0ac9dcfe098596c6d544e81c5604ab
    reut2-013.sgm: 8f7700bc0455fac3fcc12377ced4807b7df8aba1f21ecad059b9cc2b1cf0b8be
    reut2-014.sgm: ef936bd3e0f36cf722afa9a6957563549775af32e9e28b4f539c8737ceda83ab
    reut2-015.sgm: 6d3bcec73eff871b8a5403588af814c4e50a0de6bc25707480522ab836f74026
    reut2-016.sgm: be2f03a185fff70131f3b4fdbd6229b7ee2be077eba9691eaa597c8cfbda8812
    reut2-017.sgm: f370e610b4b1342e41a98e0c426a08541044bd1d7e539674f32372a6060b73b5
    reut2-018.sgm: a5f971bf25448e915781962309e669359a35fbcaf3017a806eca0590897f209a
    reut2-019.sgm: d3b07097fba2633d130b4914aceba671645985248943ce9e39c289315339dffb
    reut2-020.sgm: f6ad1b724125c202566c63b35ea0b5ee23881f8b7ed47a32829d5af05d8e860d
    reut2-021.sgm: 3f5196d32869723c9042aa5756805b4e90360f1f45ea17f4594fa0e2b3630b18
news_titles:
  repository: wayne1199111810/sentence_classification_for_news_titles
  commit: 248a822f2a4f990a7e0254a01af18092d504e9c7
  files:
    data/a3/trainCorpora: bac5ed0e31d21199c61e609e11fc705c2f353c49c1c20dd3026a401066db4aa5
    data/a3/validCorpora: feb739f7d2568938470f8f1d02cf1b7dcc66616fe849a90a3f7e49b1859a22c7
stc2:
  repository: jacoxu/STC2
  commit: 34a28c5a8cf2d6e1db300d32f271f6522db3bde5
  files:
    dataset/SearchSnippets.txt: 611608df8e343df204acf5826e70fd3e590482d352b2c81bf2a6d37621677603
    dataset/SearchSnippets_gnd.txt: 03c0c750b699c29fb2c13cfbf62fa5e96a05694da9d5a9bd7fc4367cdd9735c6
snippets_train:
  repository: AlfioEmanueleFresta/cs-project
  commit: 3f676b59a2d7ca870c5de2517c79b4396c05e38a
  files:
    data/raw/snippets.txt.gz: 7057263a53cc2af956b8ebe3384852d8a83fadb548f79db1db52567d7679c8f7
mi_delight:
  repository: KEAML-JLU/MI-DELIGHT
  commit: bf4cedfc2226c3bd396685570375acfafbe39afb
  files:
    original_datasets/Ohsumed/ohsumed_split.json: 89ac7aa7884f37a3d62db6d77d1df5ef7bb9d46dab2834437415dbf8d5c81e93
rtexttools:
  repository: timjurka/RTextTools
  commit: d09a339b83301481b103f9f206752652a033ad2b
  files:
    RTextTools/data/USCongress.csv.gz: 4a0967ae5367f330c95247737b5ee64314d48bee26c3c733a9b98f2b98bc2152
openke:
  repository: thunlp/OpenKE
  commit: 64c4ec8157abfc39112772e9825a349091da45f1
  files:
    benchmarks/NELL-995/entity2id.txt: d4676c3efc7fd79c3d90bd4168c3f49493f96656afe1030a38fda5ba3f276df0
    benchmarks/NELL-995/relation2id.txt: 7acb7297c45d8e9721c3667a75e9ac47d687aa660d9ab6dc46490397d651c126
    benchmarks/NELL-995/train2id.txt: db5a0d78d1871be461fa54ddd2df20b00122950689a787f9fe88477869b59b0d
