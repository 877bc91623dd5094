"""Recipes: read, extended, overridden, and validated against the parts' constructors."""

from graphtext.recipe.book import FULL, Cookbook, bundled_recipes
from graphtext.recipe.problems import RecipeError
from graphtext.recipe.schema import BranchPlan, Recipe
from graphtext.recipe.spec import Spec

__all__ = ["FULL", "BranchPlan", "Cookbook", "Recipe", "RecipeError", "Spec", "bundled_recipes"]
