"""Recipes: read, extended, overridden, and validated against the parts' constructors."""

from graphtext.recipe.book import Cookbook, bundled_recipes, dataset_named
from graphtext.recipe.problems import RecipeError
from graphtext.recipe.schema import BranchPlan, Recipe
from graphtext.recipe.spec import Spec
from graphtext.recipe.variants import FULL

__all__ = [
    "FULL",
    "BranchPlan",
    "Cookbook",
    "Recipe",
    "RecipeError",
    "Spec",
    "bundled_recipes",
    "dataset_named",
]
