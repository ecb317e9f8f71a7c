"""The invented illnesses and sentences that discharge summaries are made of.

A sentence is already tokenized. `{field}` is a concept from the patient's case, `{field:absent}` gives a problem's
assertion and `<this|that>` is a choice. Relations follow ` # `, as a label and the positions of its two concepts.
"""

CONCEPT_TYPES = {
    **dict.fromkeys(("illness", "symptom", "sign", "denied", "finding", "rival", "side_effect"), "problem"),
    **dict.fromkeys(("chronic", "other_chronic", "inherited", "warning", "reaction"), "problem"),
    **dict.fromkeys(("drug", "therapy", "first_try", "home_drug", "other_home_drug", "allergen"), "treatment"),
    **dict.fromkeys(("study", "lab", "routine", "vital"), "test"),
}

# The fields of a case belong together, so that a summary makes medical sense.
CASES = (
    {
        "illness": "<community acquired pneumonia|a right lower lobe pneumonia>",
        "symptom": "<a productive cough|shortness of breath>",
        "sign": "<coarse crackles|mild hypoxia>",
        "denied": "<hemoptysis|night sweats>",
        "study": "<a chest x-ray|a chest CT>",
        "finding": "<a patchy infiltrate|dense consolidation>",
        "lab": "<sputum culture|a respiratory viral panel>",
        "rival": "<aspiration|an empyema>",
        "drug": "<ceftriaxone|levofloxacin>",
        "therapy": "<supplemental oxygen|chest physiotherapy>",
        "first_try": "<oral amoxicillin|cough syrup>",
        "side_effect": "<loose stools|a mild rash>",
    },
    {
        "illness": "<congestive heart failure|a heart failure exacerbation>",
        "symptom": "<dyspnea|leg swelling>",
        "sign": "<pitting edema|jugular venous distension>",
        "denied": "<palpitations|syncope>",
        "study": "<an echocardiogram|a cardiac MRI>",
        "finding": "<global hypokinesis|moderate mitral regurgitation>",
        "lab": "<serial troponins|a BNP level>",
        "rival": "<ischemia|myocarditis>",
        "drug": "<intravenous furosemide|bumetanide>",
        "therapy": "<fluid restriction|noninvasive ventilation>",
        "first_try": "<oral diuretics|hydrochlorothiazide>",
        "side_effect": "<hypokalemia|acute kidney injury>",
    },
    {
        "illness": "<acute cholecystitis|gallstone pancreatitis>",
        "symptom": "<right upper quadrant pain|epigastric pain>",
        "sign": "<abdominal tenderness|voluntary guarding>",
        "denied": "<melena|jaundice>",
        "study": "<an abdominal ultrasound|CT of the abdomen>",
        "finding": "<multiple gallstones|gallbladder wall thickening>",
        "lab": "<liver function tests|an MRCP>",
        "rival": "<cholangitis|a retained stone>",
        "drug": "<hydromorphone|intravenous morphine>",
        "therapy": "<laparoscopic cholecystectomy|bowel rest>",
        "first_try": "<antacids|ibuprofen>",
        "side_effect": "<constipation|drowsiness>",
    },
    {
        "illness": "<pyelonephritis|a complicated urinary tract infection>",
        "symptom": "<flank pain|dysuria>",
        "sign": "<costovertebral angle tenderness|tachycardia>",
        "denied": "<hematuria|vomiting>",
        "study": "<a renal ultrasound|a CT urogram>",
        "finding": "<mild hydronephrosis|a swollen left kidney>",
        "lab": "<blood cultures|a lactate level>",
        "rival": "<bacteremia|early sepsis>",
        "drug": "<ciprofloxacin|cefepime>",
        "therapy": "<intravenous fluids|a ureteral stent>",
        "first_try": "<nitrofurantoin|phenazopyridine>",
        "side_effect": "<nausea|oral thrush>",
    },
    {
        "illness": "<a pulmonary embolism|bilateral pulmonary emboli>",
        "symptom": "<pleuritic chest pain|breathlessness>",
        "sign": "<calf tenderness|tachypnea>",
        "denied": "<hemoptysis|lightheadedness>",
        "study": "<a CT angiogram|a ventilation perfusion scan>",
        "finding": "<a segmental defect|a large clot burden>",
        "lab": "<a hypercoagulability panel|factor V Leiden testing>",
        "rival": "<a clotting disorder|inherited thrombophilia>",
        "drug": "<a heparin drip|enoxaparin>",
        "therapy": "<catheter directed thrombolysis|oxygen>",
        "first_try": "<naproxen|an albuterol inhaler>",
        "side_effect": "<epistaxis|thrombocytopenia>",
    },
    {
        "illness": "<left leg cellulitis|an infected foot ulcer>",
        "symptom": "<foot pain|spreading redness>",
        "sign": "<warmth|purulent drainage>",
        "denied": "<rigors|numbness>",
        "study": "<an MRI of the foot|a soft tissue ultrasound>",
        "finding": "<a small abscess|subcutaneous edema>",
        "lab": "<a bone scan|inflammatory markers>",
        "rival": "<osteomyelitis|septic arthritis>",
        "drug": "<vancomycin|clindamycin>",
        "therapy": "<bedside debridement|incision and drainage>",
        "first_try": "<cephalexin|topical mupirocin>",
        "side_effect": "<flushing|diarrhea>",
    },
)

CHRONIC = (
    ("hypertension", "<lisinopril|amlodipine>"),
    ("type 2 diabetes", "<metformin|insulin glargine>"),
    ("hypothyroidism", "levothyroxine"),
    ("hyperlipidemia", "<atorvastatin|a statin>"),
    ("gout", "allopurinol"),
    ("depression", "sertraline"),
    ("acid reflux", "omeprazole"),
)

COMMON = {
    "inherited": "<colon cancer|coronary artery disease|a stroke|breast cancer>",
    "warning": "<fever|chest pain|confusion|severe headache>",
    "allergen": "<sulfa drugs|codeine|latex dressings>",
    "reaction": "<hives|itching|wheezing>",
    "routine": "<hemoglobin|white count>",
    "vital": "<heart rate|pulse>",
}

# Each section's sentences in order, with the chance that a summary has them.
SECTIONS = {
    "PRINCIPAL DIAGNOSIS :": ((1.0, "{illness}"),),
    "HISTORY OF PRESENT ILLNESS :": (
        (
            1.0,
            "This <41|48|53|59|64|67|72|78|85> year old <man|woman> <presented with|came in with|reported> {symptom} .",
        ),
        (0.7, "The patient <denied|had not noticed> {denied:absent} or {warning:absent} ."),
        (0.25, "At home {symptom} <worsened despite|did not respond to> {first_try} . # TrWP 1 0"),
        (0.2, "The patient describes {symptom:conditional} <when walking|on climbing stairs> ."),
    ),
    "PAST MEDICAL HISTORY :": (
        (0.8, "{chronic} , <treated with|managed with|on> {home_drug} . # TrAP 1 0"),
        (0.5, "{other_chronic} , for which the patient takes {other_home_drug} . # TrAP 1 0"),
    ),
    "ALLERGIES :": ((0.2, "{allergen} , known to cause {reaction:conditional} . # TrCP 0 1"),),
    "FAMILY HISTORY :": ((0.3, "<Mother|Father|A sibling> had {inherited:associated_with_someone_else} ."),),
    "PHYSICAL EXAMINATION :": (
        (0.7, "On arrival {vital} was <76|84|92|104|112> and {routine} was <10.2|11.6|12.4|13.9> ."),
        (0.8, "<There was|We noted> {sign} ."),
    ),
    "HOSPITAL COURSE :": (
        (0.9, "{study} <showed|revealed|demonstrated> {finding} . # TeRP 0 1"),
        (
            0.35,
            "On review , {study} <confirmed|established> {illness} and excluded {rival:absent} . # TeRP 0 1 TeRP 0 2",
        ),
        (0.4, "The team <ordered|requested> {lab} to look for {rival:possible} . # TeCP 0 1"),
        (0.5, "We attributed {symptom} to {illness} . # PIP 0 1"),
        (0.25, "It was felt that {sign} might reflect {rival:possible} . # PIP 0 1"),
        (0.8, "The patient <received|was started on> {drug} for {illness} . # TrAP 0 1"),
        (0.3, "With {therapy} , {symptom} <improved|eased> over <two|three|four> days . # TrIP 0 1"),
        (0.25, "The stay was complicated by {side_effect} from {drug} . # TrCP 1 0"),
        (0.15, "We <held|stopped> {home_drug} because of {side_effect} . # TrNAP 0 1"),
        (0.4, "We repeated {routine} daily , continued {other_home_drug} and saw no {warning:absent} ."),
        (0.4, "By day <3|4|5> the patient was free of {symptom:absent} , and {vital} was normal ."),
    ),
    "DISCHARGE INSTRUCTIONS :": (
        (
            0.6,
            "<Call the clinic|Return to the hospital> if you have {warning:hypothetical} or {symptom:hypothetical} .",
        ),
        (0.3, "Resume {other_home_drug} and have {routine} checked in a week ."),
        (1.0, "Follow up with your <primary care doctor|specialist> in <2|3|4> weeks ."),
    ),
}
