"""Plain chemistry of many types, for testing a trained model. Model-labelled.

Each case: name, the mixture as a chemist would type it, the same with its solvents and bases, and
the expected main product. The cases were chosen before any model was run on them.
"""

DCM, THF, DMF, DIOXANE, TOLUENE = "ClCCl", "C1CCOC1", "CN(C)C=O", "C1COCCO1", "Cc1ccccc1"
TEA, DIPEA, PYRIDINE = "CCN(CC)CC", "CCN(C(C)C)C(C)C", "c1ccncc1"
K2CO3, NAOH, NAH = "[K+].[K+].[O-]C([O-])=O", "[Na+].[OH-]", "[Na+].[H-]"
ACOH, PPH3 = "CC(=O)O", "c1ccc(P(c2ccccc2)c2ccccc2)cc1"
MCPBA, NBS = "OOC(=O)c1cccc(Cl)c1", "BrN1C(=O)CCC1=O"


def _case(name, mixture, additions, product):
    return name, mixture, f"{mixture}.{additions}", product


CASES = [
    _case("amide from acid chloride", "CC(=O)Cl.NCc1ccccc1", f"{TEA}.{DCM}", "CC(=O)NCc1ccccc1"),
    _case(
        "amide coupling with EDC",
        "OC(=O)c1ccccc1.C1COCCN1.CCN=C=NCCCN(C)C",
        f"{DIPEA}.{DMF}",
        "O=C(c1ccccc1)N1CCOCC1",
    ),
    _case(
        "Fischer esterification",
        "OC(=O)c1ccc(Br)cc1.CCO.OS(=O)(=O)O",
        TOLUENE,
        "CCOC(=O)c1ccc(Br)cc1",
    ),
    _case(
        "acetylation of a chiral alcohol",
        "C[C@H](O)c1ccccc1.CC(=O)OC(C)=O",
        f"{PYRIDINE}.{DCM}",
        "C[C@H](OC(C)=O)c1ccccc1",
    ),
    _case("ester hydrolysis", "COC(=O)c1ccc(Cl)cc1.[Li+].[OH-]", f"O.{THF}", "OC(=O)c1ccc(Cl)cc1"),
    _case("acid chloride", "OC(=O)CCc1ccccc1.ClS(Cl)=O", TOLUENE, "ClC(=O)CCc1ccccc1"),
    _case(
        "sulfonamide",
        "Cc1ccc(S(Cl)(=O)=O)cc1.Nc1ccccc1",
        f"{PYRIDINE}.{DCM}",
        "Cc1ccc(S(=O)(=O)Nc2ccccc2)cc1",
    ),
    _case("mesylation", "OCCc1ccccc1.CS(Cl)(=O)=O", f"{TEA}.{DCM}", "CS(=O)(=O)OCCc1ccccc1"),
    _case("urea from isocyanate", "O=C=Nc1ccccc1.NC1CCCCC1", THF, "O=C(Nc1ccccc1)NC1CCCCC1"),
    _case(
        "Boc protection",
        "NCCc1ccccc1.CC(C)(C)OC(=O)OC(=O)OC(C)(C)C",
        f"{TEA}.{DCM}",
        "CC(C)(C)OC(=O)NCCc1ccccc1",
    ),
    _case(
        "Boc removal",
        "CC(C)(C)OC(=O)N1CCC(c2ccccc2)CC1.OC(=O)C(F)(F)F",
        DCM,
        "N1CCC(c2ccccc2)CC1",
    ),
    _case(
        "silyl protection",
        "OCc1ccc(Br)cc1.CC(C)(C)[Si](C)(C)Cl",
        f"c1c[nH]cn1.{DMF}",
        "CC(C)(C)[Si](C)(C)OCc1ccc(Br)cc1",
    ),
    _case(
        "benzyl ether hydrogenolysis",
        "COC(=O)c1ccc(OCc2ccccc2)cc1.[H][H].[Pd]",
        "CO",
        "COC(=O)c1ccc(O)cc1",
    ),
    _case("methyl ether cleavage", "COc1ccc2ccccc2c1.BrB(Br)Br", DCM, "Oc1ccc2ccccc2c1"),
    _case(
        "acetal formation",
        "O=Cc1ccc(Br)cc1.OCCO.Cc1ccc(S(O)(=O)=O)cc1",
        TOLUENE,
        "Brc1ccc(C2OCCO2)cc1",
    ),
    _case(
        "Williamson ether",
        "Oc1ccc(C=O)cc1.BrCc1ccccc1",
        f"{K2CO3}.{DMF}",
        "O=Cc1ccc(OCc2ccccc2)cc1",
    ),
    _case("indole N-methylation", "c1ccc2[nH]ccc2c1.CI", f"{NAH}.{DMF}", "Cn1ccc2ccccc21"),
    _case(
        "azide substitution", "BrCCCc1ccccc1.[Na+].[N-]=[N+]=[N-]", DMF, "[N-]=[N+]=NCCCc1ccccc1"
    ),
    _case(
        "Mitsunobu ether",
        f"Oc1ccc(C#N)cc1.OCC1CC1.CCOC(=O)N=NC(=O)OCC.{PPH3}",
        THF,
        "N#Cc1ccc(OCC2CC2)cc1",
    ),
    _case(
        "aromatic substitution",
        "Fc1ccc([N+](=O)[O-])cc1.C1CCNCC1",
        f"{K2CO3}.CS(C)=O",
        "[O-][N+](=O)c1ccc(N2CCCCC2)cc1",
    ),
    _case(
        "Suzuki coupling",
        "COc1ccc(Br)cc1.OB(O)c1ccccc1.[Pd]",
        f"{K2CO3}.O.{DIOXANE}",
        "COc1ccc(-c2ccccc2)cc1",
    ),
    _case(
        "Sonogashira coupling",
        "Cc1ccc(I)cc1.C#Cc1ccccc1.[Pd].[Cu]I",
        f"{TEA}.{THF}",
        "Cc1ccc(C#Cc2ccccc2)cc1",
    ),
    _case(
        "Heck reaction",
        "Ic1ccccc1.C=CC(=O)OCC.CC(=O)O[Pd]OC(C)=O",
        f"{TEA}.{DMF}",
        "CCOC(=O)C=Cc1ccccc1",
    ),
    _case(
        "Buchwald-Hartwig amination",
        "Cc1cccc(Br)c1.C1COCCN1.[Pd]",
        f"CC(C)(C)[O-].[Na+].{TOLUENE}",
        "Cc1cccc(N2CCOCC2)c1",
    ),
    _case(
        "reductive amination",
        "O=C1CCCCC1.NCc1ccccc1.[Na+].CC(=O)O[BH-](OC(C)=O)OC(C)=O",
        f"{ACOH}.ClCCCl",
        "c1ccc(CNC2CCCCC2)cc1",
    ),
    _case("oxime", "CC(=O)c1ccccc1.NO.Cl", f"{PYRIDINE}.CCO", "CC(=NO)c1ccccc1"),
    _case("Grignard addition", "O=Cc1ccccc1.CC[Mg]Br", THF, "CCC(O)c1ccccc1"),
    _case(
        "Wittig olefination",
        "O=Cc1ccc(Cl)cc1.C=P(c1ccccc1)(c1ccccc1)c1ccccc1",
        THF,
        "C=Cc1ccc(Cl)cc1",
    ),
    _case(
        "Horner-Wadsworth-Emmons olefination",
        "O=C1CCCCC1.CCOC(=O)CP(=O)(OCC)OCC",
        f"{NAH}.{THF}",
        "CCOC(=O)C=C1CCCCC1",
    ),
    _case(
        "aldol condensation",
        f"CC(=O)c1ccccc1.O=Cc1ccccc1.{NAOH}",
        "CCO.O",
        "O=C(C=Cc1ccccc1)c1ccccc1",
    ),
    _case("aza-Michael addition", "C=CC(=O)OC.C1CCNC1", "CO", "COC(=O)CCN1CCCC1"),
    _case("Diels-Alder reaction", "C=C(C)C(C)=C.C=CC(=O)OC", TOLUENE, "COC(=O)C1CCC(C)=C(C)C1"),
    _case("ketone reduction", "CC(=O)c1ccc(F)cc1.[Na+].[BH4-]", "CO", "CC(O)c1ccc(F)cc1"),
    _case("ester reduction", "CCOC(=O)CCc1ccccc1.[Li+].[AlH4-]", THF, "OCCCc1ccccc1"),
    _case("nitro reduction", "Cc1ccc([N+](=O)[O-])cc1.[H][H].[Pd]", "CCO", "Cc1ccc(N)cc1"),
    _case("alkene hydrogenation", "COC(=O)/C=C/c1ccccc1.[H][H].[Pd]", "CO", "COC(=O)CCc1ccccc1"),
    _case("alcohol oxidation", "COc1ccc(CO)cc1.O=[Mn]=O", DCM, "COc1ccc(C=O)cc1"),
    _case("epoxidation", f"C=CCCc1ccccc1.{MCPBA}", DCM, "c1ccc(CCC2CO2)cc1"),
    _case(
        "nitration",
        "COC(=O)c1ccccc1.O[N+](=O)[O-].OS(=O)(=O)O",
        "O",
        "COC(=O)c1cccc([N+](=O)[O-])c1",
    ),
    _case("aromatic bromination", f"CC(=O)Nc1ccccc1.{NBS}", DMF, "CC(=O)Nc1ccc(Br)cc1"),
    _case(
        "Friedel-Crafts acylation", "COc1ccccc1.CC(=O)Cl.Cl[Al](Cl)Cl", DCM, "COc1ccc(C(C)=O)cc1"
    ),
    _case("chloroquinoline", "O=c1ccc2ccccc2[nH]1.ClP(Cl)(Cl)=O", TOLUENE, "Clc1ccc2ccccc2n1"),
    _case("Hantzsch thiazole", "BrCC(=O)c1ccccc1.NC(N)=S", "CCO", "Nc1nc(-c2ccccc2)cs1"),
]
