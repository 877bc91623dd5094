"""Names for the classes that upstream files give as codes."""

MESH_DISEASES = {
    "C01": "Bacterial Infections and Mycoses",
    "C02": "Virus Diseases",
    "C03": "Parasitic Diseases",
    "C04": "Neoplasms",
    "C05": "Musculoskeletal Diseases",
    "C06": "Digestive System Diseases",
    "C07": "Stomatognathic Diseases",
    "C08": "Respiratory Tract Diseases",
    "C09": "Otorhinolaryngologic Diseases",
    "C10": "Nervous System Diseases",
    "C11": "Eye Diseases",
    "C12": "Urologic and Male Genital Diseases",
    "C13": "Female Genital Diseases and Pregnancy Complications",
    "C14": "Cardiovascular Diseases",
    "C15": "Hemic and Lymphatic Diseases",
    "C16": "Neonatal Diseases and Abnormalities",
    "C17": "Skin and Connective Tissue Diseases",
    "C18": "Nutritional and Metabolic Diseases",
    "C19": "Endocrine Diseases",
    "C20": "Immunologic Diseases",
    "C21": "Disorders of Environmental Origin",
    "C22": "Animal Diseases",
    "C23": "Pathological Conditions, Signs and Symptoms",
}

POLICY_TOPICS = {
    1: "macroeconomics",
    2: "civil rights",
    3: "health",
    4: "agriculture",
    5: "labor and immigration",
    6: "education",
    7: "environment",
    8: "energy",
    10: "transportation",
    12: "law and crime",
    13: "social welfare",
    14: "housing",
    15: "domestic commerce",
    16: "defense",
    17: "science and technology",
    18: "foreign trade",
    19: "international affairs",
    20: "government operations",
    21: "public lands",
    99: "private bills",
}

SNIPPET_DOMAINS = (
    "business",
    "computers",
    "culture-arts-entertainment",
    "education-science",
    "engineering",
    "health",
    "politics-society",
    "sports",
)


def disease(code: str) -> str:
    return f"{code} {MESH_DISEASES[code]}"
