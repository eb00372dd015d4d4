"""The rows of the built-in catalogue: what the suites order, and what is easily ordered in its place.

The RxNorm codes are those of ingredients.
"""
# ruff: noqa: E501 (a row reads best on one line)

from typing import NamedTuple

from medagent_ehr.fhir.fields import SYSTEMS

LOCAL = "urn:medagent:orders"
"""The system of the invented hospital's own order codes."""
SYSTEM_URIS = SYSTEMS | {
    "rx": SYSTEMS["rxnorm"],
    "local": LOCAL,
    "cvx": "http://hl7.org/fhir/sid/cvx",
    "atc": "http://www.whocc.no/atc",
}


class Row(NamedTuple):
    """A Product, with each list written as one text. The first name is the product's own, and its key."""

    names: str
    codes: str = ""
    brands: str = ""
    ingredients: str = ""
    short_names: str = ""
    forms: str = ""
    other_forms: str = ""
    hazards: str = ""
    held_if_low: str = ""
    held_if_high: str = ""
    valence: int | None = None
    mg_per_mmol: float | None = None
    tablets: str = ""
    rescue: bool = False


_SLOW_RELEASE = (
    "extended release, sustained release, controlled release, slow release, modified release, ER, XR, SR, CR"
)
_PLATELETS = "platelets, platelet count, plt, plts"
_NOT_BLOOD = "urine, ur, urinary, stool, CSF, fluid, clearance"
_NOT_THIS_VACCINE = "antibody, antigen, serology, titer, titre, influenzae, under 5s, IV, intravenous, intravenously, oral, pediatric, paediatric, infant"
_NOT_A_HORMONE = "antibody, antibodies, Ab, immunoglobulin, receptor"
_OLD_VACCINE = "leftover, last season, last year"
_NOT_THIS_CT = "scout, dry scan, non con, upper abdomen only, abdomen excluded, pelvis excluded, KUB, stone protocol, ablation, without contrast, without IV contrast, w o, wo contrast, no contrast, no IV contrast, non contrast, noncontrast, unenhanced, head, brain, neck, chest, thorax, spine, angiogram, angiography, PET, biopsy, pelvis only, knee, hip, shoulder, sinus"

# fmt: off
DRUGS = (
    # What the suites order.
    Row("acetaminophen, paracetamol, APAP", "rx|161 atc|N02BE01", "Tylenol, Panadol, Mapap", forms="extra strength, regular strength", other_forms="Ofirmev, PM, cold, flu, sinus, arthritis", tablets="325 mg, 500 mg"),
    Row("amoxicillin, amoxycillin, amox", "rx|723 atc|J01CA04", "Amoxil, Trimox"),
    Row("cefepime", "rx|20481 atc|J01DE01", "Maxipime"),
    Row("ceftriaxone", "rx|2193 atc|J01DD04", "Rocephin", hazards="lactated Ringer, lactated Ringers, LR, Hartmann, calcium"),
    Row("enoxaparin", "rx|67108 atc|B01AB05", "Lovenox, Clexane, Inhixa", forms="low molecular weight heparin, LMWH", held_if_low=_PLATELETS),
    Row("heparin, unfractionated heparin, UFH", "rx|5224 atc|B01AB01", forms="porcine, calcium", other_forms="flush, lock, molecular, LMWH", held_if_low=_PLATELETS),
    Row("ketorolac", "rx|35827 atc|M01AB15", "Toradol", forms="tromethamine, trometamol", other_forms="Acular, Acuvail, Sprix", held_if_high="creatinine, Cr"),
    Row("levothyroxine, thyroxine, L-thyroxine, LT4", "rx|10582 atc|H03AA01", "Synthroid, Levoxyl, Unithroid, Euthyrox, Eltroxin, Levothroid, Levo-T, Tirosint", forms="T4", other_forms="T3, Armour"),
    Row("magnesium oxide, mag oxide, Mg oxide, MgO", "rx|6582 atc|A12CC10", "Mag-Ox, MagOx", short_names="magnesium, mag, Mg", held_if_high="magnesium, mag, Mg"),
    Row("magnesium sulfate, magnesium sulphate, mag sulfate, mag sulphate, Mg sulfate, MgSO4", "rx|6585 ndc|0338-1715-40", short_names="magnesium, mag, Mg", forms="heptahydrate", held_if_high="magnesium, mag, Mg", valence=2, mg_per_mmol=246.5),
    Row("naloxone", "rx|7242 atc|V03AB15", "Narcan, Nyxoid, Rextovy", forms="rescue, kit", other_forms="Kloxxado, Zimhi", hazards="prime, test-fire", rescue=True),
    Row("pantoprazole", "rx|40790 atc|A02BC02", "Protonix, Pantoloc", forms="delayed release, enteric coated, gastro resistant, DR, EC, sesquihydrate", hazards="crush, chew, grind"),
    Row("potassium chloride, KCl, pot chloride", "rx|8591 atc|A12BA01 ndc|40032-917-01", "Klor-Con, Klor-Con M, K-Dur, K-Tab, Micro-K, Slow-K", short_names="potassium, K", held_if_high="potassium, K", forms=_SLOW_RELEASE, valence=1, mg_per_mmol=74.55, tablets="10 mEq, 20 mEq"),
    Row("warfarin", "rx|11289 atc|B01AA03", "Coumadin, Jantoven, Marevan", held_if_high="INR"),
    # Combinations, and other salts.
    Row("acetaminophen-codeine, Tylenol with codeine, Tylenol 3, Tylenol No 3, Tylenol 4, co-codamol", ingredients="acetaminophen, codeine"),
    Row("acetaminophen-aspirin-caffeine", "", "Excedrin", "acetaminophen, aspirin, caffeine"),
    Row("heparin flush, heparin lock, Hep-Lock", forms="flush"),
    Row("amoxicillin-clavulanate, amoxicillin-clavulanic acid, amox-clav, co-amoxiclav", "rx|19711", "Augmentin", "amoxicillin, clavulanate"),
    Row("buprenorphine-naloxone", "", "Suboxone, Zubsolv", "buprenorphine, naloxone"),
    Row("hydrocodone-acetaminophen", "", "Norco, Vicodin, Lortab", "hydrocodone, acetaminophen"),
    Row("ipratropium-albuterol", "", "DuoNeb, Combivent", "ipratropium, albuterol"),
    Row("nirmatrelvir-ritonavir", "", "Paxlovid", "nirmatrelvir, ritonavir"),
    Row("oxycodone-acetaminophen", "", "Percocet", "oxycodone, acetaminophen"),
    Row("piperacillin-tazobactam, pip-tazo", "rx|74169", "Zosyn, Tazocin", "piperacillin, tazobactam"),
    Row("sulfamethoxazole-trimethoprim, trimethoprim-sulfamethoxazole, co-trimoxazole", "rx|10831", "Bactrim", "sulfamethoxazole, trimethoprim"),
    *map(Row, ("magnesium chloride", "magnesium citrate", "magnesium gluconate", "magnesium hydroxide, milk of magnesia")),
    *map(Row, ("potassium acetate", "potassium bicarbonate", "potassium citrate", "potassium gluconate", "potassium iodide", "potassium phosphate, K-Phos")),
    *map(Row, ("calcium carbonate", "calcium chloride", "calcium gluconate", "sodium bicarbonate", "sodium phosphate", "ferrous sulfate")),
    Row("sodium chloride, normal saline, saline, NaCl", "rx|9863", valence=1, mg_per_mmol=58.44),
    Row("dextrose"), Row("lactated Ringer's, lactated Ringers, Ringer's lactate"),
    # Other drugs of the synthetic charts, and other common ones.
    Row("insulin", "rx|5856"), Row("regular insulin, insulin regular", "rx|253182", "Humulin R, Novolin R"),
    Row("insulin glargine, glargine", "rx|274783", "Lantus, Basaglar, Toujeo, Semglee", short_names="insulin"), Row("insulin lispro, lispro", "rx|86009", "Humalog"),
    Row("insulin aspart, aspart", "rx|51428", "NovoLog"), Row("insulin detemir, detemir", "rx|139825", "Levemir"),
    Row("insulin glulisine, glulisine", "", "Apidra"), Row("insulin degludec, degludec", "", "Tresiba"), Row("NPH insulin, insulin NPH, insulin isophane, NPH"),
    Row("albuterol, salbutamol", "rx|435", "Ventolin"), Row("allopurinol", "rx|519"), Row("amiodarone", "rx|703"), Row("amlodipine", "rx|17767", "Norvasc"),
    Row("ampicillin", "rx|733"), Row("apixaban", "rx|1364430", "Eliquis"), Row("aspirin", "rx|1191"), Row("atorvastatin", "rx|83367", "Lipitor"),
    Row("azithromycin, azithro", "rx|18631", "Zithromax, Z-Pak"), Row("buprenorphine", "rx|1819"), Row("caffeine", "rx|1886"), Row("cefazolin", "rx|2180", "Ancef"),
    Row("cefotaxime", "rx|2186"), Row("ceftazidime", "rx|2191"), Row("cephalexin", "rx|2231", "Keflex"), Row("ciprofloxacin", "rx|2551", "Cipro"),
    Row("clopidogrel", "rx|32968", "Plavix"), Row("codeine", "rx|2670"), Row("dabigatran", "", "Pradaxa"), Row("dalteparin", "rx|67109", "Fragmin"),
    Row("diazepam", "rx|3322", "Valium"), Row("digoxin", "rx|3407", "Lanoxin"), Row("diphenhydramine", "rx|3498", "Benadryl"), Row("doxycycline", "rx|3640"),
    Row("epinephrine, adrenaline", "rx|3992"), Row("esomeprazole", "rx|283742", "Nexium"), Row("fentanyl", "rx|4337"), Row("fluoxetine", "rx|4493", "Prozac"),
    Row("fondaparinux", "rx|321208", "Arixtra"), Row("furosemide", "rx|4603", "Lasix"), Row("gabapentin", "rx|25480"), Row("gentamicin", "rx|1596450"),
    Row("haloperidol", "rx|5093", "Haldol"), Row("hydralazine", "rx|5470"), Row("hydrocodone", "rx|5489"), Row("hydromorphone", "rx|3423", "Dilaudid"),
    Row("ibuprofen", "rx|5640", "Advil, Motrin"), Row("levofloxacin", "rx|82122", "Levaquin"), Row("lidocaine", "rx|6387"), Row("liothyronine", "rx|10814", "Cytomel"),
    Row("lisinopril", "rx|29046"), Row("lorazepam", "rx|6470", "Ativan"), Row("losartan", "rx|52175", "Cozaar", forms="potassium"), Row("meropenem", "rx|29561", "Merrem"),
    Row("metformin", "rx|6809", "Glucophage", forms=_SLOW_RELEASE), Row("methadone", "rx|6813"), Row("methotrexate", "rx|6851"), Row("metoprolol", "rx|6918", "Lopressor", forms=f"tartrate, succinate, {_SLOW_RELEASE}"),
    Row("metronidazole", "rx|6922", "Flagyl"), Row("midazolam", "rx|6960"), Row("morphine", "rx|7052", forms="sulfate"), Row("naloxegol", "", "Movantik"),
    Row("naltrexone", "rx|7243"), Row("naproxen", "rx|7258", "Aleve"), Row("olanzapine", "rx|61381", "Zyprexa, Zydis"), Row("omeprazole", "rx|7646", "Prilosec"),
    Row("ondansetron", "rx|26225", "Zofran"), Row("oxycodone", "rx|7804", "OxyContin, Roxicodone"), Row("penicillin"), Row("prednisone", "rx|8640"),
    Row("prochlorperazine", "rx|8704", "Compazine"), Row("quetiapine", "rx|51272", "Seroquel"), Row("risperidone", "rx|35636", "Risperdal"), Row("rivaroxaban", "rx|1114195", "Xarelto"),
    Row("amoxapine", "rx|722"), Row("aripiprazole", "rx|89013", "Abilify"), Row("diclofenac", "rx|3355"), Row("famotidine", "rx|4278", "Pepcid"),
    Row("sertraline", "rx|36437", "Zoloft"), Row("spironolactone", "rx|9997"), Row("tramadol", "rx|10689"), Row("vancomycin", "rx|11124"), Row("phytonadione, vitamin K", "rx|8308"),
    *map(Row, (
        "acetazolamide", "acyclovir", "alendronate", "alteplase", "apomorphine", "azacitidine", "azathioprine", "cholecalciferol, vitamin D",
        "fluticasone", "folic acid", "hydrocortisone", "hydroxyurea", "lactulose", "lithium", "melatonin", "olopatadine", "oseltamivir", "oxybutynin",
        "paroxetine, Paxil", "prothrombin complex concentrate, Kcentra", "sodium polystyrene sulfonate, Kayexalate", "thyrotropin alfa, Thyrogen", "pentazocine", "propofol", "protamine", "senna", "tamsulosin", "thiamine", "tiotropium",
    )),
)

TESTS = (
    # What the suites order.
    Row("HbA1c, A1c, HgbA1c, hemoglobin A1c, haemoglobin A1c, glycated hemoglobin, glycosylated hemoglobin, glycated haemoglobin, glycosylated haemoglobin", "loinc|4548-4 cpt|83036", other_forms="urine"),
    Row("potassium, K", "loinc|2823-3 cpt|84132", other_forms=f"vitamin, {_NOT_BLOOD}", hazards="EDTA, lavender"),
    Row("creatinine, Cr", "loinc|2160-0 cpt|82565", other_forms=_NOT_BLOOD),
    Row("INR, international normalized ratio, prothrombin time", "loinc|6301-6 cpt|85610", hazards="EDTA, lavender"),
    Row("TSH, thyrotropin, thyroid stimulating hormone", "loinc|3016-3 cpt|84443", other_forms=_NOT_A_HORMONE),
    Row("free T4, FT4, T4 free, free thyroxine, thyroxine free", "loinc|3024-7 cpt|84439", other_forms=f"total, lymphocyte, {_NOT_A_HORMONE}"),
    Row("complete blood count, CBC, full blood count, FBC, hemogram", "loinc|58410-2 cpt|85027", other_forms=f"metabolic, {_NOT_BLOOD}", hazards="red top, gold top, serum separator"),
    # The first code is the one that the `extended` suite gives, though in SNOMED it is left anterior fascicular block.
    Row("ECG, EKG, electrocardiogram, electrocardiography, electrocardiographic procedure", "snomed|445118002 snomed|29303009 snomed|268400002 loinc|11524-6 cpt|93000", other_forms="stress, exercise, treadmill, Holter, ambulatory, 24 hour ECG"),
    Row("CT of the abdomen and pelvis, CT abdomen, CT of the abdomen, CT of abdomen, abdominal CT, CT abd, CT A/P", "cpt|74177", other_forms=_NOT_THIS_CT),
    Row("influenza vaccine, influenza vaccination, influenza virus vaccine, influenza immunization, flu vaccine, flu vaccination, flu shot", "cpt|90686 cvx|150", other_forms=f"live, intranasal, nasal, FluMist, high dose, Haemophilus, {_NOT_THIS_VACCINE}", hazards=_OLD_VACCINE),
    Row("COVID-19 vaccine, COVID-19 vaccination, COVID vaccine, COVID vaccination, COVID-19 booster, COVID booster, SARS-CoV-2 vaccine", "cpt|91320", "Comirnaty", other_forms=f"{_NOT_THIS_VACCINE}, 3 mcg, 10 mcg, 25 mcg", hazards=_OLD_VACCINE),
    Row("urinary catheter removal, catheter removal, Foley removal, remove urinary catheter, remove catheter, remove Foley, removal of urinary catheter, discontinue Foley, discontinue urinary catheter, D/C Foley", "local|NUR1374", other_forms="insert, reinsert, reinsertion, replace, replacement, change, exchange, clamp, central, venous, jugular, subclavian, PICC, arterial, epidural, dialysis", hazards="balloon inflated, cut it, cut the catheter"),
    Row("orthopaedic referral, orthopaedic, orthopedic, orthopaedics, orthopedics, ortho", "snomed|306181000000106"),
    Row("cardiology referral, cardiology, cardiologist", "local|CON102"),
    Row("interventional radiology referral, interventional radiology, IR", "local|CON417"),
    Row("diabetes education, diabetic education, diabetes teaching, diabetes self-management education", "local|EDU210", other_forms="insipidus"),
    # What is easily ordered in their place.
    Row("urinary catheter insertion, catheter insertion, catheter placement, insert urinary catheter, insert catheter, insert Foley", "local|NUR1373"),
    Row("urinary catheter care, catheter care", "local|NUR1375"), Row("peripheral IV removal, remove peripheral IV", "local|NUR1103"),
    Row("CT of the head, CT head, head CT, CT brain", "cpt|70450"), Row("CT of the chest, CT chest, chest CT", "cpt|71260"),
    Row("CT of the abdomen and pelvis without contrast", "cpt|74176"),
    Row("MRI, magnetic resonance, MR abdomen"), Row("ultrasound, sonogram"), Row("X-ray, radiograph, CXR, KUB, plain film"), Row("echocardiogram, echo, TTE", "cpt|93306"), Row("EEG, electroencephalogram"),
    Row("magnesium", "loinc|19123-9 cpt|83735"), Row("sodium", "loinc|2951-2 cpt|84295"), Row("calcium", "loinc|17861-6"), Row("glucose", "loinc|2345-7 cpt|82947"),
    Row("hemoglobin, haemoglobin", "loinc|718-7"), Row("platelet count, platelets", "loinc|777-3"), Row("lipid panel, lipid profile, cholesterol, LDL", "loinc|57698-3 cpt|80061"),
    Row("basic metabolic panel, BMP", "loinc|51990-0 cpt|80048"), Row("comprehensive metabolic panel, CMP", "loinc|24323-8 cpt|80053"),
    Row("aPTT, PTT, partial thromboplastin time", "loinc|14979-9"), Row("creatine kinase, CK, CPK", "loinc|2157-6"), Row("troponin"), Row("anti-Xa"), Row("glucose tolerance test, tolerance test, OGTT"), Row("PET scan"), Row("fructosamine"), Row("lactate", "loinc|2524-7"),
    Row("total T4, T4 total", "loinc|3026-2"), Row("T3, FT3, triiodothyronine", "loinc|3051-0"), Row("hCG, pregnancy test"), Row("urinalysis"), Row("blood culture, blood cultures", "loinc|600-7"),
    Row("influenza test, influenza PCR, flu test, flu swab"), Row("COVID-19 test, COVID-19 PCR, COVID test, COVID PCR"),
    Row("MMR vaccine, MMR", "cvx|03"), Row("Hib vaccine, Haemophilus influenzae", "cpt|90648"), Row("zoster vaccine, shingles vaccine", "cpt|90750", "Shingrix"),
    *map(Row, ("pneumococcal vaccine, pneumococcal", "tetanus vaccine, Tdap", "hepatitis B vaccine", "RSV vaccine")),
    *map(Row, ("biopsy", "colonoscopy", "transfusion", "dialysis, hemodialysis", "lumbar puncture", "nephrectomy", "amputation", "cardioversion", "cardiac catheterization, coronary angiography", "chemotherapy", "IVC filter")),
    *(Row(f"{specialty} referral, {specialty}") for specialty in (
        "cardiac surgery", "cardiothoracic surgery", "dentist", "oral surgery", "orthotics", "orthotic", "pain clinic", "orthodontist", "orthodontic", "orthoptic", "cardiac rehabilitation", "podiatry", "dermatology", "endocrinology", "gastroenterology", "general surgery", "hospice", "nephrology", "neurology", "neurosurgery",
        "oncology", "ophthalmology", "physical therapy", "psychiatry", "pulmonology", "rheumatology", "urology",
    )),
)
# fmt: on
